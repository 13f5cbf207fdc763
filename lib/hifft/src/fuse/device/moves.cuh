// Moves between the values that a thread holds and global memory.
#include "hifft/tile.cuh"

namespace hifft {

template <int COUNT> HIFFT_INLINE void clear(value (&x)[COUNT]) {
    HIFFT_UNROLL
    for (int i = 0; i < COUNT; i++)
        x[i] = {};
}

template <bool COLUMNS> HIFFT_INLINE value *address_in(const hifft_reach &reach, int line, int position) {
    value *address = (value *)reach.address +
                     (COLUMNS ? position * reach.stride + line : line * reach.stride + position);
    __builtin_assume(__isGlobal(address));
    return address;
}

// Each value is a constant step from the first, which saves computing its address.
template <bool COLUMNS, class At>
HIFFT_INLINE value *address_in(const hifft_reach &reach, const At &at, int i) {
    constexpr int ACROSS = At::LINE_STEP, ALONG = At::TOOTH_STEP * SPACING;
    return address_in<COLUMNS>(reach, at.line, at.position_of(0)) +
           i * (COLUMNS ? ALONG * reach.stride + ACROSS : ACROSS * reach.stride + ALONG);
}

HIFFT_INLINE bool lies_in(const hifft_reach &reach, int position) {
    return unsigned(position - reach.start) < unsigned(reach.count);
}

template <bool COLUMNS, class At>
HIFFT_INLINE void load(const At &at, value (&x)[At::COUNT], const hifft_reach *all,
                       hifft_reaches own) {
    _Pragma("unroll 1") for (int index = own.first; index < own.first + own.count; index++) {
        HIFFT_UNROLL
        for (int i = 0; i < At::COUNT; i++)
            if (at.has(i) && lies_in(all[index], at.position_of(i)))
                x[i] = *address_in<COLUMNS>(all[index], at, i);
    }
}

// Loads each value from the position that `source` gives for it.
template <bool COLUMNS, class At, class Source>
HIFFT_INLINE void gather(const At &at, value (&x)[At::COUNT], const hifft_reach *all,
                         hifft_reaches own, Source source) {
    HIFFT_UNROLL
    for (int i = 0; i < At::COUNT; i++) {
        const int position = source(at.position_of(i));
        int index = own.first;
        while (index < own.first + own.count && !lies_in(all[index], position))
            index++;
        if (at.has(i) && index < own.first + own.count)
            x[i] = *address_in<COLUMNS>(all[index], at.line_of(i), position);
    }
}

template <bool COLUMNS, class At>
HIFFT_INLINE void store(const At &at, const value (&x)[At::COUNT], const hifft_reach &reach) {
    HIFFT_UNROLL
    for (int i = 0; i < At::COUNT; i++)
        if (at.has(i) && lies_in(reach, at.position_of(i)))
            *address_in<COLUMNS>(reach, at, i) = x[i];
}

template <class At>
HIFFT_INLINE void erase(const At &at, value (&x)[At::COUNT], const hifft_reach &reach) {
    HIFFT_UNROLL
    for (int i = 0; i < At::COUNT; i++)
        if (lies_in(reach, at.position_of(i)))
            x[i] = {};
}

// ---- Between the two halves of a long line's transform ----
//
// An outer comb lies in one piece in the work area, and the inner combs run across those pieces.

template <class At> HIFFT_INLINE unsigned halfway_index(const At &at) {
    return IS_OUTER ? at.comb * TEETH + at.tooth : at.position_of(0);
}

template <class At> constexpr int HALFWAY_STEP = At::TOOTH_STEP *(IS_OUTER ? 1 : SPACING);

template <class At> HIFFT_INLINE value &halfway(const At &at, value *area, int i) {
    constexpr unsigned SIDE_BY_SIDE = BY_COLUMNS ? HIFFT_STRIP_LINES : 1;
    const unsigned line = at.line;
    value *first = area + (long long)(line - line % SIDE_BY_SIDE) * LENGTH +
                   (halfway_index(at) * SIDE_BY_SIDE + line % SIDE_BY_SIDE);
    return first[i * HALFWAY_STEP<At> * SIDE_BY_SIDE];
}

template <bool INVERSE, class At> HIFFT_INLINE value line_twiddle(const At &at, int i) {
    const value *first = (const value *)at.launch.line_twiddles + halfway_index(at);
    const value w = first[i * HALFWAY_STEP<At>];
    return {w.re, INVERSE ? -w.im : w.im};
}

template <bool INVERSE, class At>
HIFFT_INLINE void give(const At &at, value (&x)[At::COUNT], value *area) {
    HIFFT_UNROLL
    for (int i = 0; IS_OUTER && i < At::COUNT; i++)
        x[i] = x[i] * line_twiddle<INVERSE>(at, i);
    HIFFT_UNROLL
    for (int i = 0; i < At::COUNT; i++)
        halfway(at, area, i) = x[i];
}

template <bool INVERSE, class At>
HIFFT_INLINE void take(const At &at, value (&x)[At::COUNT], value *area) {
    HIFFT_UNROLL
    for (int i = 0; i < At::COUNT; i++)
        x[i] = IS_OUTER ? halfway(at, area, i) * line_twiddle<INVERSE>(at, i) : halfway(at, area, i);
}

} // namespace hifft
