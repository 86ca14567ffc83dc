"""The bundled PDE codes: one for any equation, and the worked example."""
