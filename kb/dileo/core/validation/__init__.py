"""Checking a study, or a change to it, with pySHACL and HermiT.

`facts` gathers the statements concerned. `shacl` and `consistency` each check a small stand-in for
them that gives the same verdict. `own_shapes` runs the user's shapes, and `validator` joins them.
"""
