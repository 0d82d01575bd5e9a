/* Initialisers for kf_accel_set, one for each accelerator.
 *
 * Generated from the catalogue by `make generate`. */
#ifndef KEMFORGE_ACCEL_SETS_H
#define KEMFORGE_ACCEL_SETS_H

#define KF_ACCEL_ML_KEM_512 { 0x0101, 800, 1632, 768, 32, 1, 32 }
#define KF_ACCEL_ML_KEM_768 { 0x0102, 1184, 2400, 1088, 32, 1, 32 }
#define KF_ACCEL_ML_KEM_1024 { 0x0103, 1568, 3168, 1568, 32, 1, 32 }
#define KF_ACCEL_LIGHTSABER { 0x0201, 672, 1568, 736, 32, 1, 32 }
#define KF_ACCEL_SABER { 0x0202, 992, 2304, 1088, 32, 1, 32 }
#define KF_ACCEL_FIRESABER { 0x0203, 1312, 3040, 1472, 32, 1, 32 }

#define KF_ACCEL_MAX_COINS 32

#endif
