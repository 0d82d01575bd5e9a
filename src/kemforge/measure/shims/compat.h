/* What PQClean's schemes take from their header of compiler differences. */
#define PQCLEAN_VLA(type, name, count) type name[count]
#define PQCLEAN_PREVENT_BRANCH_HACK(variable) __asm__("" : "+r"(variable));
