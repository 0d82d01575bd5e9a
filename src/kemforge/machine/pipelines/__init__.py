"""One module for each microarchitecture. docs/timing.md outlines their rules, and gives the evidence."""
