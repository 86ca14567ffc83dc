"""What the votes are worth: independence, the referee and the roll-up."""
