/* Drives any accelerator through stalls, resets and malformed requests.
 *
 * Standard input has one exchange a line: a name, and then the request and the right reply in hexadecimal. They are
 * good requests, in an order that works. Those named load_pk, encaps, load_sk, decaps, identify and zeroize must be
 * there, and so must other_sk, other_encaps and noise_decaps, which have other secrets. If there is a keypair, it must
 * make the key of load_sk, and other_keypair that of other_sk. Any named foreign_* must load or make a key of another
 * set. The one argument seeds the bench.
 * It prints each exchange's name and its cycles from rest with no stalls, and exits with 1 at the first fault. */
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <iostream>
#include <random>
#include <string>
#include <vector>

#include "model.h"

namespace
{

using Words = std::vector<uint64_t>;

struct Exchange {
    std::string name;
    Words request, reply;
    uint64_t cycles;
};

enum Status : uint64_t { bad_version = 1, bad_operation, bad_set, bad_length, no_key };

kf_model *model;
std::vector<Exchange> script;
std::mt19937_64 dice;
uint64_t longest_rest;

void require(bool holds, const std::string &what)
{
    if (!holds || kf_model_failed(model)) {
        std::cerr << "failed: " << what << "\n";
        std::exit(1);
    }
}

Words parse(const std::string &hex)
{
    Words words;
    for (size_t at = 0; at < hex.size(); at += 16)
        words.push_back(__builtin_bswap64(std::stoull(hex.substr(at, 16), nullptr, 16)));
    return words;
}

const Exchange &named(const std::string &name)
{
    for (const Exchange &exchange : script)
        if (exchange.name == name)
            return exchange;
    require(false, "the script has no " + name);
    std::abort();
}

uint64_t send(const Words &request, Words &reply, const kf_hazards *hazards)
{
    size_t count = 8192;
    reply.resize(count);
    const uint64_t cycles = kf_model_exchange(model, request.data(), request.size(), reply.data(), &count, hazards);
    reply.resize(count);
    return cycles;
}

uint64_t good(const Exchange &exchange, const std::string &when, const kf_hazards *hazards = nullptr)
{
    Words reply;
    const uint64_t cycles = send(exchange.request, reply, hazards);
    require(cycles && reply == exchange.reply, exchange.name + " " + when);
    return cycles;
}

void refused(const Words &request, Status status, const std::string &what)
{
    const kf_hazards hazards = {20, 20, 0};
    const uint64_t expected = (script[0].reply[0] & 0xffff00ff) | status << 8;
    const uint64_t any_member = status == bad_set ? 0xff0000 : 0; /* it answers with one set of its family */
    Words reply;
    require(send(request, reply, &hazards) && reply.size() == 1 && (reply[0] | any_member) == (expected | any_member),
            what + " is refused");
}

/* The accelerator answers the next request only when it has finished clearing up. */
void rest()
{
    good(named("identify"), "after clearing up");
}

void stalls(const Exchange &load, const Exchange &use)
{
    for (const kf_hazards hazards : {kf_hazards{50, 90, 0}, kf_hazards{90, 30, 0}})
        for (const Exchange *exchange : {&load, &use})
            good(*exchange, "with stalls", &hazards);
}

/* One reset in each part of the key's loading and of its use, so that early and late ones are both tried. */
void resets(const Exchange &load, const Exchange &use)
{
    const uint64_t parts = 3;
    for (const Exchange *victim : {&load, &use})
        for (uint64_t part = 0; part < parts; part++) {
            const uint64_t span = victim->cycles / parts;
            const kf_hazards hazards = {0, 0, 1 + part * span + dice() % (span - 1)};
            const std::string when =
                "after a reset at cycle " + std::to_string(hazards.give_up) + " of " + victim->name;
            Words reply;
            rest();
            require(!send(victim->request, reply, &hazards), "no full reply " + when);
            kf_model_reset(model);
            refused(use.request, no_key, use.name + " " + when);
            good(load, when);
            if (victim == &use || part == parts - 1)
                good(use, when);
        }
}

/* A key outlives every malformed request, except a load of another that has begun. */
void malformed(const Exchange &load, const Exchange &use)
{
    for (const Exchange *base : {&load, &use}) {
        const size_t length = base->request.size();
        for (size_t words : {size_t{2}, length - 1, length + 1, length + 2 + dice() % 300}) {
            const std::string what = base->name + " with " + std::to_string(words) + " words";
            Words request = base->request;
            request.resize(words, request[0]);
            refused(request, bad_length, what);
            if (base == &load) {
                refused(use.request, no_key, use.name + " after " + what);
                good(load, "after " + what);
            } else {
                good(use, "after " + what);
            }
        }
    }

    const Exchange &quick = script[0];
    const struct {
        unsigned bit;
        Status status;
    } flips[] = {{0, bad_version}, {7, bad_version}, {11, bad_operation}, {15, bad_operation},
                 {20, bad_set},    {31, bad_set},    {32, bad_length},    {63, bad_length}};
    for (const Exchange *base : {&load, &use}) {
        refused({base->request[0]}, bad_length, "a bare header");
        good(quick, "after a bare header");
        for (const auto &flip : flips) {
            Words request = base->request;
            request[0] ^= uint64_t{1} << flip.bit;
            refused(request, flip.status, "a header with bit " + std::to_string(flip.bit) + " flipped");
            good(quick, "after a bad header");
        }
    }
    refused({named("zeroize").request[0], 0}, bad_length, "zeroize with a payload");
    good(use, "after bad headers");
}

void survives(const Exchange &load, const Exchange &use)
{
    stalls(load, use);
    resets(load, use);
    malformed(load, use);
}

/* Every register and memory, once the accelerator has been left alone for as long as it can need. */
std::string state()
{
    /* The bridge has a counter that never stops, so look when it has come round. */
    kf_model_run_until(model, ((kf_model_now(model) + longest_rest) / 256 + 2) * 256);
    size_t bytes;
    const char *memory = static_cast<const char *>(kf_model_state(model, &bytes));
    return std::string(memory, bytes);
}

void same(const std::string &one, const std::string &other, const std::string &what)
{
    const size_t at = std::mismatch(one.begin(), one.end(), other.begin()).first - one.begin();
    require(at == one.size(), what + " leaves a trace at byte " + std::to_string(at) + " of the model");
}

/* Two requests that differ in their secrets must leave the same state. `history` makes each, and all that goes with it.
 */
template <typename History>
void leaves_nothing(const Exchange &one, const Exchange &other, const std::string &what, History history)
{
    history(one);
    const std::string first = state();
    history(other);
    same(first, state(), one.name + ", " + what + ",");
}

void aborted(const Exchange &exchange, size_t words)
{
    Words request = exchange.request, reply;
    request.resize(words);
    require(send(request, reply, nullptr) && reply.size() == 1, exchange.name + " is aborted");
}

void forgets_aborts(const Exchange &one, const Exchange &other)
{
    for (size_t words : {one.request.size() - 1, one.request.size() + 1})
        leaves_nothing(one, other, "aborted", [&](const Exchange &exchange) { aborted(exchange, words); });
}

void forgets_use(const Exchange &load, const Exchange &one, const Exchange &other)
{
    good(load, "before a look at the state");
    leaves_nothing(one, other, "finished", [](const Exchange &exchange) { good(exchange, "to be forgotten"); });
    forgets_aborts(one, other);
    good(one, "after clearing up");
}

/* However a secret key goes, nothing of it stays. */
void forgets_key(const Exchange &one, const Exchange &other)
{
    for (const Exchange &ending : script)
        if (ending.name == "zeroize" || ending.name == "load_pk" || ending.name.rfind("foreign_", 0) == 0)
            leaves_nothing(one, other, "then " + ending.name, [&](const Exchange &key) {
                good(key, "to be forgotten");
                good(ending, "to erase a key");
                refused(named("decaps").request, no_key, "decaps after " + ending.name);
            });
    leaves_nothing(one, other, "replaced", [&](const Exchange &key) {
        good(key, "to be replaced");
        good(named("load_sk"), "to replace a key");
    });
    leaves_nothing(one, other, "then a reset in mid-use", [&](const Exchange &key) {
        const kf_hazards hazards = {0, 0, named("decaps").cycles * 2 / 3};
        Words reply;
        good(key, "to be reset");
        rest();
        send(named("decaps").request, reply, &hazards);
        kf_model_reset(model);
    });
    forgets_aborts(one, other);
}

/* The reply stays in the bridge's queue. */
void through_bridge(const Exchange &exchange)
{
    enum { status = 0, data = 4, last = 8 };
    for (const uint64_t &word : exchange.request) {
        while (!(kf_model_read(model, status) & 0xff))
            ;
        kf_model_write(model, data, static_cast<uint32_t>(word));
        kf_model_write(model, &word == &exchange.request.back() ? last : data, word >> 32);
    }
    kf_model_run_until(model, kf_model_now(model) + exchange.cycles);
}

/* A tamper line holds the reset and never lets go: at rest, in mid-use, or with a secret in the bridge's queues. */
void forgets_in_reset(const Exchange &one, const Exchange &other)
{
    const Exchange &use = named("decaps");
    const kf_hazards hazards = {0, 0, 1 + dice() % (use.cycles - 1)};
    for (const std::string moment : {"at rest", "in mid-use", "with words queued"}) {
        leaves_nothing(one, other, "then a reset held " + moment, [&](const Exchange &key) {
            Words reply;
            kf_model_reset(model);
            good(key, "to be reset");
            rest();
            if (moment == "in mid-use")
                send(use.request, reply, &hazards);
            if (moment == "with words queued") {
                through_bridge(use);
                for (uint64_t word : {use.request[0], key.request.back(), key.request.back()})
                    for (int half : {0, 32})
                        kf_model_write(model, 4, static_cast<uint32_t>(word >> half));
            }
            kf_model_hold_reset(model);
        });
    }
    kf_model_reset(model);
    refused(use.request, no_key, "decaps after a long reset");
}

/* A key that the accelerator made must look like one that it was given: its seed and its noise are gone. The one bit
 * that differs is the flag that lets it encapsulate. */
void forgets_seed()
{
    good(named("load_sk"), "to compare with a key made here");
    good(named("decaps"), "to clear up");
    rest();
    const std::string given = state();
    good(named("keypair"), "to compare with a key loaded");
    rest();
    std::string made = state();
    made[std::mismatch(made.begin(), made.end() - 1, given.begin()).first - made.begin()] ^= 1;
    same(given, made, "keypair");
    good(named("encaps"), "to the key just made");
    good(named("decaps"), "after encapsulating to it");
    forgets_use(named("keypair"), named("encaps"), named("other_encaps"));
}

} // namespace

int main(int, char **arguments)
{
    const int seed = std::atoi(arguments[1]);
    dice.seed(seed);
    for (std::string name, request, reply; std::cin >> name >> request >> reply;)
        script.push_back({name, parse(request), parse(reply), 0});
    model = kf_model_open(nullptr, seed);

    refused(named("encaps").request, no_key, "encaps with no key");
    for (Exchange &exchange : script) {
        rest();
        exchange.cycles = good(exchange, "with no stalls");
        std::cout << exchange.name << " " << exchange.cycles << std::endl;
    }
    longest_rest = named("zeroize").cycles;
    const bool makes_keys =
        std::any_of(script.begin(), script.end(), [](const Exchange &exchange) { return exchange.name == "keypair"; });

    survives(named("load_pk"), named("encaps"));
    survives(named("load_sk"), named("decaps"));
    refused(named("encaps").request, no_key, "encaps with a secret key");
    forgets_use(named("load_pk"), named("encaps"), named("other_encaps"));
    forgets_use(named("load_sk"), named("decaps"), named("noise_decaps"));
    forgets_key(named("load_sk"), named("other_sk"));
    forgets_in_reset(named("load_sk"), named("other_sk"));
    if (makes_keys) {
        survives(named("keypair"), named("decaps"));
        forgets_key(named("keypair"), named("other_keypair"));
        forgets_seed();
    }
    kf_model_close(model);
}
