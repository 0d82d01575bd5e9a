/* A Verilated accelerator behind its bridge. Time passes only inside these calls. */
#ifndef KF_MODEL_H
#define KF_MODEL_H

#include <stddef.h>
#include <stdint.h>

#pragma GCC visibility push(default)
extern "C" {

struct kf_model;

/* How badly the other ends of the streams behave. */
struct kf_hazards {
    unsigned in_stalls, out_stalls; /* the chance in 100 of a stall in each cycle */
    uint64_t give_up;               /* if not 0, the cycle at which to walk away */
};

/* Every register and memory starts from values that the nonzero seed picks, and a reset follows. */
kf_model *kf_model_open(const char *waveform, int seed);
void kf_model_close(kf_model *model);
void kf_model_hold_reset(kf_model *model); /* until kf_model_reset */
void kf_model_reset(kf_model *model);
int kf_model_failed(const kf_model *model); /* whether an assertion has */
uint64_t kf_model_now(const kf_model *model);
void kf_model_run_until(kf_model *model, uint64_t cycle);

/* The memory that holds every signal of the design. */
const void *kf_model_state(const kf_model *model, size_t *bytes);

/* One AXI4-Lite access to the bridge. */
uint32_t kf_model_read(kf_model *model, uint32_t offset);
void kf_model_write(kf_model *model, uint32_t offset, uint32_t value);

/* Sends a request to the streams, with tlast on its last word. `reply_words` goes in as the room and comes out as the
 * count. Returns the cycles from the first word in to the last word out, or 0 if that never came. */
uint64_t kf_model_exchange(kf_model *model, const uint64_t *request, size_t request_words, uint64_t *reply,
                           size_t *reply_words, const kf_hazards *hazards);
}
#pragma GCC visibility pop

#endif
