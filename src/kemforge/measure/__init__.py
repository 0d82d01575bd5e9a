"""Running what was built in the simulator, checking its answers and taking its figures: our code or anyone's."""
