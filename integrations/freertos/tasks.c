/* Two tasks that preempt each other exchange X-Wing keys in both directions, each on 2 KB of stack. The library has no
 * state of its own, so they need no lock around it. They print their secrets, which real firmware never does. */
#include <FreeRTOS.h>
#include <kemforge/x_wing.h>
#include <queue.h>
#include <task.h>

#include "board/board.h"
#include "console.h"

#ifndef THIS_FIRMWARE_HAS_NO_SECURITY
#error "count() is not random. Give kemforge your part's true random generator instead."
#endif

#define STACK_WORDS (2048 / sizeof(StackType_t))
#define ROUNDS 8

/* Beside the library's share come this file's frames, and the 204 bytes of a context with the FPU's registers. */
_Static_assert(KF_X_WING_STACK_BYTES + 512 <= STACK_WORDS * sizeof(StackType_t), "the tasks need more stack");
_Static_assert(2 * KF_X_WING_WORKSPACE_BYTES + 64 <= configTOTAL_HEAP_SIZE, "two calls at once need more heap");

typedef struct party {
    const char *name;
    struct party *peer;
    uint8_t counter;
    uint8_t pk[KF_X_WING_PK_BYTES];
    kf_x_wing_exchange state;
    uint8_t peers_pk[KF_X_WING_PK_BYTES], ct[KF_X_WING_CT_BYTES];
    uint8_t secrets[2][KF_X_WING_SS_BYTES]; /* sent, and received */
    uint8_t queued[2][KF_X_WING_PK_BYTES];  /* the storage of the two queues */
    StaticQueue_t key_queue, ciphertext_queue;
    QueueHandle_t keys, ciphertexts;
    StaticTask_t task;
    StackType_t stack[STACK_WORDS];
} party;

volatile unsigned task_switches;

/* The library borrows its large arrays for the length of a call, and returns them wiped. */
void *kf_user_workspace(size_t bytes)
{
    return pvPortMalloc(bytes);
}

void kf_user_workspace_done(void *workspace)
{
    vPortFree(workspace);
}

static int count(void *context, uint8_t *out, size_t length)
{
    for (uint8_t *counter = context; length--;)
        *out++ = (*counter)++;
    return 0;
}

/* Stops unless a call succeeded, and returns whether another task ran since `task_switches` was `before`. */
static unsigned was_preempted(unsigned before, int status)
{
    if (status != KF_OK)
        fault();
    return task_switches != before;
}

static void exchange(void *argument)
{
    party *self = argument;
    const kf_rng rng = {count, &self->counter};
    unsigned preempted = 0, before;

    for (int round = 0; round < ROUNDS; round++) {
        before = task_switches;
        preempted += was_preempted(before, kf_x_wing_exchange_start(self->pk, &self->state, &rng));
        xQueueSend(self->peer->keys, self->pk, portMAX_DELAY);

        xQueueReceive(self->keys, self->peers_pk, portMAX_DELAY);
        before = task_switches;
        preempted += was_preempted(before, kf_x_wing_encaps(self->ct, self->secrets[0], self->peers_pk, &rng));
        xQueueSend(self->peer->ciphertexts, self->ct, portMAX_DELAY);

        xQueueReceive(self->ciphertexts, self->ct, portMAX_DELAY);
        before = task_switches;
        preempted += was_preempted(before, kf_x_wing_exchange_finish(self->secrets[1], self->ct, &self->state));

        vTaskSuspendAll(); /* keeps the line whole */
        print_hex(self->name, (const uint8_t *)self->secrets, sizeof self->secrets);
        xTaskResumeAll();
        kf_wipe(self->secrets, sizeof self->secrets);
    }

    vTaskSuspendAll();
    print_number("preempted_calls", preempted);
    print_number("unused_stack_bytes", uxTaskGetStackHighWaterMark(NULL) * sizeof(StackType_t));
    xTaskResumeAll();
    vTaskSuspend(NULL);
}

static void start(party *self, const char *name, party *peer, uint8_t counter)
{
    self->name = name, self->peer = peer, self->counter = counter;
    self->keys = xQueueCreateStatic(1, sizeof self->pk, self->queued[0], &self->key_queue);
    self->ciphertexts = xQueueCreateStatic(1, sizeof self->ct, self->queued[1], &self->ciphertext_queue);
    xTaskCreateStatic(exchange, name, STACK_WORDS, self, 1, self->stack, &self->task);
}

void vApplicationStackOverflowHook(TaskHandle_t task, char *name)
{
    (void)task;
    print_text("overflow", name);
    fault();
}

int main(void)
{
    static party left, right;
    print_text("warning", "INSECURE EXAMPLE: the generator is not random, and every key is public");
    if (kf_x_wing_self_test() != KF_OK)
        fault();
    start(&left, "left", &right, 0);
    start(&right, "right", &left, 1);
    vTaskStartScheduler();
    return 1;
}
