/* Schemes often include this and use nothing of it. */
#include <stddef.h>
