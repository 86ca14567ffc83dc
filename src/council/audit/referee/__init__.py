"""The referee: it audits each seat's battery of controls, and grades it."""
