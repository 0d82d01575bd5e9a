/* Drives any accelerator through stalls, resets and malformed requests.
 *
 * Standard input has one exchange a line: a name, and then the request and the right reply in hexadecimal. They are
 * good requests, in an order that works. Those named load_pk, encaps, load_sk, decaps and zeroize must be there, and
 * so must other_sk, other_encaps and other_decaps, which use other secrets. The one argument seeds the bench.
 * It prints each exchange's name and its cycles with no stalls, and exits with 1 at the first fault. */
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
    const uint64_t version_and_set = script[0].reply[0] & 0xffff00ff;
    Words reply;
    require(send(request, reply, &hazards) && reply == Words{version_and_set | status << 8}, what + " is refused");
}

void stalls()
{
    for (const kf_hazards hazards : {kf_hazards{50, 90, 0}, kf_hazards{90, 30, 0}})
        for (const char *name : {"load_pk", "encaps", "load_sk", "decaps"})
            good(named(name), "with stalls", &hazards);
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
                 {16, bad_set},    {31, bad_set},    {32, bad_length},    {63, bad_length}};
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

std::string state_after(const char *sk, const char *encaps, const char *decaps)
{
    kf_model_reset(model);
    const uint64_t start = kf_model_now(model);
    for (const char *name : {"load_pk", encaps, sk, decaps, "zeroize"})
        good(named(name), "before zeroizing");
    /* The bridge has a counter that never stops, so look when it has come round. */
    kf_model_run_until(model, start + ((kf_model_now(model) - start) / 256 + 2) * 256);
    size_t bytes;
    const char *state = static_cast<const char *>(kf_model_state(model, &bytes));
    return std::string(state, bytes);
}

/* Every register and memory must end the same, whichever secrets went through. */
void zeroizing()
{
    state_after("load_sk", "encaps", "decaps");
    const std::string one = state_after("load_sk", "encaps", "decaps");
    const std::string other = state_after("other_sk", "other_encaps", "other_decaps");
    for (size_t at = 0; at < one.size(); at++)
        if (one[at] != other[at])
            require(false, "zeroize leaves a trace at byte " + std::to_string(at) + " of the model");
    refused(named("decaps").request, no_key, "decaps after zeroize");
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
        exchange.cycles = good(exchange, "with no stalls");
        std::cout << exchange.name << " " << exchange.cycles << std::endl;
    }
    stalls();
    refused(named("encaps").request, no_key, "encaps with a secret key");
    for (const auto &[load, use] : {std::pair{"load_pk", "encaps"}, std::pair{"load_sk", "decaps"}}) {
        good(named(load), "again");
        resets(named(load), named(use));
        malformed(named(load), named(use));
    }
    zeroizing();
    kf_model_close(model);
}
