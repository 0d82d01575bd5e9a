/* Marks what a specification makes public, for `kemforge audit`. */
#ifndef KF_COMMON_DECLASSIFY_H
#define KF_COMMON_DECLASSIFY_H

#define KF_DECLASSIFY(pointer, bytes) ((void)(pointer))
#define KF_DECLASSIFY_WORD(variable) ((void)(variable))

#endif
