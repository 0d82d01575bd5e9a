/* SPDX-License-Identifier: MIT */
/* Brings in the unit behind <kemforge/key_files.h>. */
#ifndef KF_KEYFILE_PEM_H
#define KF_KEYFILE_PEM_H

#include <kemforge/key_files.h>
#include "../common/contract.h"

#define kf_pem_to_der_contract        \
    KF_WRITES(length, sizeof *length) \
    KF_WRITES(der, *length)           \
    KF_READS(pem, pem_length)
#define kf_der_to_pem_contract        \
    KF_WRITES(length, sizeof *length) \
    KF_WRITES(pem, *length)           \
    KF_READS(der, der_length)         \
    KF_READS_STRING(label)

#endif
