#include "model.h"

#include "Vkf_harness.h"
#include "Vkf_harness__Syms.h"
#if VM_TRACE
#include "verilated_vcd_c.h"
#endif

struct kf_model {
    VerilatedContext context;
    Vkf_harness *top;
    uint64_t now = 0, random = 0;
#if VM_TRACE
    VerilatedVcdC waveform;
#endif

    /* The first half of a cycle: outputs settle for the inputs just set. */
    void settle()
    {
        edge(0);
    }
    void rise()
    {
        edge(1);
        now++;
    }
    void tick()
    {
        settle();
        rise();
    }
    void edge(int level)
    {
        Verilated::threadContextp(&context);
        top->clk = level;
        top->eval();
#if VM_TRACE
        waveform.dump(2 * now + level);
#endif
    }
    uint64_t noise()
    {
        return random = random * 6364136223846793005u + 1442695040888963407u;
    }
    bool chance(unsigned percent)
    {
        return (noise() >> 33) % 100 < percent;
    }
};

static const uint64_t patience = 2000000; /* cycles: more than any operation takes, with any stalls of the bench */

kf_model *kf_model_open(const char *waveform, int seed)
{
    kf_model *model = new kf_model;
    model->context.threads(1);
    model->context.randReset(2);
    model->context.randSeed(seed);
    model->context.fatalOnError(false);
    model->context.traceEverOn(VM_TRACE);
    Verilated::threadContextp(&model->context);
    model->top = new Vkf_harness(&model->context);
    model->random = seed;
#if VM_TRACE
    model->top->trace(&model->waveform, 99);
    model->waveform.open(waveform);
#endif
    model->context.assertOn(false);
    kf_model_reset(model);
    model->context.assertOn(true);
    return model;
}

void kf_model_close(kf_model *model)
{
#if VM_TRACE
    model->waveform.close();
#endif
    Verilated::threadContextp(&model->context); /* the destructors use it, and another model may have set it */
    model->top->final();
    delete model->top;
    delete model;
}

void kf_model_hold_reset(kf_model *model)
{
    Vkf_harness &top = *model->top;
    top.direct = top.in_valid = top.awvalid = top.wvalid = top.arvalid = top.wdata = 0;
    top.out_ready = top.bready = top.rready = 1;
    top.rst_n = 0;
    model->tick();
}

void kf_model_reset(kf_model *model)
{
    kf_model_hold_reset(model);
    model->top->rst_n = 1;
    model->tick(); /* the bridge passes the reset on */
    model->tick(); /* the framer sees it end */
}

int kf_model_failed(const kf_model *model)
{
    return model->context.gotError();
}

uint64_t kf_model_now(const kf_model *model)
{
    return model->now;
}

void kf_model_run_until(kf_model *model, uint64_t cycle)
{
    while (model->now < cycle)
        model->tick();
}

const void *kf_model_state(const kf_model *model, size_t *bytes)
{
    *bytes = sizeof(Vkf_harness__Syms);
    return model->top->rootp->vlSymsp;
}

uint32_t kf_model_read(kf_model *model, uint32_t offset)
{
    Vkf_harness &top = *model->top;
    top.araddr = offset & 15;
    top.arvalid = 1;
    for (;;) {
        model->settle();
        const bool taken = top.arready, answered = top.rvalid;
        const uint32_t value = top.rdata;
        model->rise();
        if (taken)
            top.arvalid = 0;
        if (answered)
            return value;
    }
}

void kf_model_write(kf_model *model, uint32_t offset, uint32_t value)
{
    Vkf_harness &top = *model->top;
    top.awaddr = offset & 15;
    top.wdata = value;
    top.wstrb = 15;
    top.awvalid = top.wvalid = 1;
    for (bool answered = false; !answered;) {
        model->settle();
        const bool address_taken = top.awready, data_taken = top.wready;
        answered = top.bvalid;
        model->rise();
        top.awvalid &= !address_taken;
        top.wvalid &= !data_taken;
    }
}

uint64_t kf_model_exchange(kf_model *model, const uint64_t *request, size_t request_words, uint64_t *reply,
                           size_t *reply_words, const kf_hazards *hazards)
{
    Vkf_harness &top = *model->top;
    const kf_hazards how = hazards ? *hazards : kf_hazards{};
    const uint64_t deadline = model->now + (how.give_up ? how.give_up : patience);
    const size_t room = *reply_words;
    uint64_t first = 0;
    size_t sent = 0;
    bool ended = false;

    *reply_words = 0;
    top.direct = 1;
    while (!ended && model->now < deadline && *reply_words < room) {
        if (!top.in_valid) { /* a word on offer stays so, and between words the wires carry noise */
            top.in_valid = sent < request_words && !model->chance(how.in_stalls);
            top.in_data = top.in_valid ? request[sent] : hazards ? model->noise() : 0;
            top.in_last = top.in_valid ? sent + 1 == request_words : hazards && model->chance(50);
        }
        top.out_ready = !model->chance(how.out_stalls);
        model->settle();
        const bool taken = top.in_valid && top.in_ready;
        if (taken && sent++ == 0)
            first = model->now;
        if (top.out_valid && top.out_ready) {
            reply[(*reply_words)++] = top.out_data;
            ended = top.out_last;
        }
        model->rise();
        if (taken)
            top.in_valid = 0;
    }
    top.direct = top.in_valid = top.in_data = top.in_last = 0;
    top.out_ready = 1;
    return ended && sent == request_words ? model->now - first : 0;
}
