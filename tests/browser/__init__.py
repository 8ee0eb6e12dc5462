"""A package, so that the browser and the gateway are shared by these tests and end with them."""
