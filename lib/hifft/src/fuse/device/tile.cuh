// A thread block's tile in shared memory, and the FFT stages that sweep it. tiling.h explains the
// words, and source.c defines the constants before it includes this.
#include "butterflies.cuh"
#include "parameters.h"

// Deals the items of a sweep out to the threads. Each sees its own as `at`.
// clang-format off
#define HIFFT_SWEEP(Holding)                                                                 \
    _Pragma("unroll 1")                                                                      \
    for (unsigned item = threadIdx.x; item < Holding::ITEMS; item = Holding::after(item))    \
        if (const Holding at(launch, item); at.is_wanted())
// clang-format on

// Makes the compiler forget what it knows of a number.
#ifndef HIFFT_HIDE
#define HIFFT_HIDE(kind, number) asm volatile("" : kind(number))
#endif

extern __shared__ hifft::value hifft_tile[];

namespace hifft {

constexpr int FRONT = 0, BACK = STAGES - 1, SPACING = LENGTH / TEETH;

// The product of the radices from stage `first` up to `end`.
constexpr int span(int first, int end) {
    return first < end ? radix(first) * span(first + 1, end) : 1;
}

// The place in shared memory of a number's digits. They belong to the stages from LEAST, which has
// the least significant, to MOST.
template <int LEAST, int MOST> HIFFT_INLINE unsigned place_of(unsigned number) {
    constexpr unsigned RADIX = radix(LEAST), STRIDE = stride(LEAST);
    if constexpr (LEAST == MOST)
        return number * STRIDE;
    else
        return number % RADIX * STRIDE +
               place_of<LEAST + (LEAST < MOST ? 1 : -1), MOST>(number / RADIX);
}

// What one thread holds in a sweep: COUNT values, which are LINE_STEP lines and TOOTH_STEP teeth
// apart. The sweep has TURNS items in each comb.
template <int COUNT_, int LINE_STEP_, int TOOTH_STEP_, int TURNS, bool TEETH_FIRST> struct holding {
    static constexpr int COUNT = COUNT_, LINE_STEP = LINE_STEP_, TOOTH_STEP = TOOTH_STEP_;
    static constexpr unsigned GROUPS = LINE_STEP ? LINES / COUNT : LINES;
    static constexpr unsigned ITEMS = GROUPS * COMBS * TURNS;
    const hifft_launch_header &launch;
    int line;
    unsigned comb, tooth;
    value *shared;

    // Neighbouring threads take values that are neighbours in global memory.
    HIFFT_INLINE holding(const hifft_launch_header &header, unsigned item) : launch(header) {
        // It would divide small numbers in 16 bits, which takes twice the instructions.
        HIFFT_HIDE("+r", item);
        const unsigned group = BY_COLUMNS ? item % GROUPS : item / (COMBS * TURNS);
        const unsigned rest = BY_COLUMNS   ? item / GROUPS
                              : GROUPS > 1 ? item % (COMBS * TURNS)
                                           : item;
        const unsigned own_line = GROUPS > 1 ? group * (LINES / GROUPS) : 0;
        const unsigned own_comb = TEETH_FIRST ? rest / TURNS : rest % COMBS;
        tooth = TEETH_FIRST ? rest % TURNS : rest / COMBS;
        // Likewise, neighbouring tiles.
        constexpr unsigned TILES_ALONG = (SPACING + COMBS - 1) / COMBS;
        const bool lines_first = BY_COLUMNS && SPACING > 1;
        const unsigned tile = blockIdx.x, across = launch.tiles_across;
        line = (lines_first ? tile % across : tile / TILES_ALONG) * LINES + own_line;
        comb = (lines_first ? tile / across : tile % TILES_ALONG) * COMBS + own_comb;
        shared = hifft_tile + own_line * LINE_STRIDE + own_comb * COMB_STRIDE;
    }
    // With one round, the compiler sees that there is no loop.
    static HIFFT_INLINE unsigned after(unsigned item) {
        return ITEMS > THREADS ? item + THREADS : ITEMS;
    }
    HIFFT_INLINE bool is_wanted() const {
        return line + (COUNT - 1) * LINE_STEP >= launch.first_line && line < launch.end_line &&
               (SPACING % COMBS == 0 || comb < SPACING);
    }
    // These describe value i.
    HIFFT_INLINE int line_of(int i) const {
        return line + i * LINE_STEP;
    }
    HIFFT_INLINE int position_of(int i) const {
        return int(comb + tooth * SPACING) + i * TOOTH_STEP * SPACING;
    }
    HIFFT_INLINE bool has(int i) const {
        return COUNT == 1 || LINE_STEP == 0 ||
               (line_of(i) >= launch.first_line && line_of(i) < launch.end_line);
    }
};

template <int STAGE>
using holding_legs = holding<radix(STAGE), 0, TEETH / radix(STAGE), TEETH / radix(STAGE),
                             IS_OUTER && !BY_COLUMNS && STAGE == FRONT>;

// The legs of one butterfly. Only at the front and the back are they teeth in their natural order.
template <int STAGE> struct legs : holding_legs<STAGE> {
    static constexpr int RADIX = radix(STAGE), STRIDE = stride(STAGE);
    static constexpr unsigned BELOW = span(STAGE + 1, STAGES);

    HIFFT_INLINE legs(const hifft_launch_header &header, unsigned item)
        : holding_legs<STAGE>(header, item) {
        if constexpr (STAGE == BACK)
            this->shared += place_of<FRONT, BACK - 1>(this->tooth);
        else if constexpr (STAGE == FRONT)
            this->shared += place_of<BACK, 1>(this->tooth);
        else
            this->shared += place_of<BACK, STAGE + 1>(this->tooth % BELOW) +
                            place_of<STAGE - 1, FRONT>(this->tooth / BELOW);
    }
    HIFFT_INLINE void get(value (&x)[RADIX]) const {
        HIFFT_UNROLL
        for (int i = 0; i < RADIX; i++)
            x[i] = this->shared[i * STRIDE];
    }
    HIFFT_INLINE void put(const value (&x)[RADIX]) const {
        HIFFT_UNROLL
        for (int i = 0; i < RADIX; i++)
            this->shared[i * STRIDE] = x[i];
    }
    // Where a warp's threads want different twiddles, one product is cheaper than a load.
    HIFFT_INLINE void twiddle(value (&x)[RADIX]) const {
        constexpr int START = twiddle_start(STAGE), LOADED = LINES * COMBS >= 8 ? RADIX : 4;
        const value *table = (const value *)this->launch.stage_twiddles + this->tooth % BELOW;
        value w[RADIX];
        HIFFT_UNROLL
        for (int i = 1; i < RADIX; i++) {
            w[i] = i < LOADED || i % LOADED == 0 ? table[START + i * BELOW]
                                                 : w[i % LOADED] * w[i - i % LOADED];
            x[i] = x[i] * w[i];
        }
    }
    // A transform from the front decimates in frequency, and one from the back in time.
    template <int FROM, bool INVERSE> HIFFT_INLINE void transform(value (&x)[RADIX]) const {
        swap_parts_if<INVERSE>(x);
        if constexpr (FROM == BACK && STAGE != BACK)
            twiddle(x);
        dft(x);
        if constexpr (FROM == FRONT && STAGE != BACK)
            twiddle(x);
        swap_parts_if<INVERSE>(x);
    }
};

// One tooth of a few lines, at either end of a transform. Large ops take values this way, so that
// the kernel has one copy of their code and not one for each leg.
template <int END> struct rung : holding<GROUP, 1, 0, TEETH, false> {
    HIFFT_INLINE rung(const hifft_launch_header &header, unsigned item) : holding(header, item) {
        shared += END == FRONT ? place_of<BACK, FRONT>(tooth) : place_of<FRONT, BACK>(tooth);
    }
    HIFFT_INLINE void get(value (&x)[GROUP]) const {
        HIFFT_UNROLL
        for (int i = 0; i < GROUP; i++)
            x[i] = shared[i * LINE_STRIDE];
    }
    HIFFT_INLINE void put(const value (&x)[GROUP]) const {
        HIFFT_UNROLL
        for (int i = 0; i < GROUP; i++)
            shared[i * LINE_STRIDE] = x[i];
    }
};

// A stage that goes from shared memory to shared memory.
template <int STAGE, int FROM, bool INVERSE>
HIFFT_INLINE void stage(const hifft_launch_header &launch) {
    HIFFT_SWEEP(legs<STAGE>) {
        value x[legs<STAGE>::RADIX];
        at.get(x);
        at.template transform<FROM, INVERSE>(x);
        at.put(x);
    }
    __syncthreads();
}

} // namespace hifft
