"""What solvers and seats agree on: scenes, cards, trajectories, trials and checks."""
