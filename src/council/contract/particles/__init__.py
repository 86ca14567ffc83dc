"""Scenes of point masses, their card and their motions. Seats of users build on these."""
