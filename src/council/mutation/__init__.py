"""Seat 4: plant faults and twins, label them without the seats, and take the seats' votes."""
