"""Large files of rows, in the formats that users keep them in."""
