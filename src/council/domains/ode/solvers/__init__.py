"""Correct integrators: the twins, the peers, the references and the worked example."""
