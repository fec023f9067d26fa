"""A person's hand: it has mass and give, answers late, and makes errors."""
