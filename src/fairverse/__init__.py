"""What every part of Fairverse shares."""
