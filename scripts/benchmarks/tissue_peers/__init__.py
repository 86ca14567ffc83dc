"""The same work in each engine.

An engine's module has `variants(work, cores)`, which yields a name and a function for each way of
writing the work that might be the fastest. The function runs it and returns the last positions,
(scenes, nodes, 3). Peers may use float32 and fast mathematics, bake in the mesh and the uniform
constants, and build their models before the clock starts. tissue gets none of these.
"""
