#include "meter.h"
void kfsim_propagate(struct meter *m, const struct site *site, bool executed, uint32_t address) {}
