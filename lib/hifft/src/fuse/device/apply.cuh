// Calls ops on the values that a thread holds. It comes after their headers, which define the types
// that hifft_op_source names.
#include "moves.cuh"

namespace hifft {

template <class Work>
HIFFT_INLINE void on_site(int row, int column, value &main, value &second, Work work) {
    complex_value own[2] = {{main.re, main.im}, {second.re, second.im}};
    work(site{row, column, LENGTH, own, own + 1});
    main = {own[0].re, own[0].im};
    second = {own[1].re, own[1].im};
}

template <class At, class Work>
HIFFT_INLINE void each_site(const At &at, value (&main)[At::COUNT], value (&second)[At::COUNT],
                            Work work) {
    HIFFT_UNROLL
    for (int i = 0; i < At::COUNT; i++)
        if (at.has(i))
            on_site(at.launch.origin + at.line_of(i), at.position_of(i), main[i], second[i], work);
}

// Tries the quick form on all the legs at once. The rest wait in their places in the tile, where
// one copy of the plain form can reach them by number.
template <class At, class Quick, class Plain>
HIFFT_INLINE void quickly(const At &at, value (&main)[At::COUNT], Quick quick, Plain plain) {
    const int row = at.launch.origin + at.line;
    unsigned waiting = 0;
    value spare = {};
    HIFFT_UNROLL
    for (int i = 0; i < At::COUNT; i++)
        on_site(row, at.position_of(i), main[i], spare,
                [&](site own) { waiting |= unsigned(!quick(own)) << i; });
    if (!waiting)
        return;
    at.put(main);
    _Pragma("unroll 1") for (; waiting; waiting &= waiting - 1) {
        const int i = __ffs(waiting) - 1;
        on_site(row, at.position_of(i), at.shared[i * At::STRIDE], spare, plain);
    }
    at.get(main);
}

// Another thread holds the opposite bin, so each bin goes with a spare one.
template <class At, class Work>
HIFFT_INLINE void each_bin(const At &at, value (&main)[At::COUNT], value (&second)[At::COUNT],
                           Work work) {
    each_site(at, main, second, [&](site own) {
        complex_value spare[2] = {};
        own.column -= own.column < LENGTH - LENGTH / 2 ? 0 : LENGTH;
        work(own, site{own.row, -own.column, LENGTH, spare, spare + 1});
    });
}

// Gives an op's form for rows all the lines of a rung at once.
template <class At, class Work>
HIFFT_INLINE void all_rows(const At &at, value (&main)[At::COUNT], Work work) {
    complex_value own[At::COUNT];
    HIFFT_UNROLL
    for (int i = 0; i < At::COUNT; i++)
        own[i] = {main[i].re, main[i].im};
    work(site{at.launch.origin + at.line, at.position_of(0), LENGTH, own, nullptr});
    HIFFT_UNROLL
    for (int i = 0; i < At::COUNT; i++)
        main[i] = {own[i].re, own[i].im};
}

HIFFT_INLINE void *samples_of(const hifft_launch_header &launch, const hifft_reach &second,
                              site at) {
    return in_global_memory(address_in<false>(second, at.row - launch.origin, 0));
}

// Joins the threads' totals in a fixed order. The tile is one whole line.
template <class Combine>
HIFFT_INLINE void total_line(const hifft_launch_header &launch, totals own,
                             const hifft_reach &second, Combine combine) {
    constexpr int WARP = 32;
    static __shared__ totals partial[THREADS];
    partial[threadIdx.x] = own;
    __syncthreads();
    if (threadIdx.x < WARP) {
        for (int i = WARP; i < THREADS; i += WARP)
            own = combine(own, partial[i + threadIdx.x]);
        partial[threadIdx.x] = own;
    }
    __syncthreads();
    if (const int line = blockIdx.x; threadIdx.x == 0 && line >= launch.first_line) {
        for (int i = 1; i < WARP; i++)
            own = combine(own, partial[i]);
        *in_global_memory(address_in<false>(second, line, 0)) = {float(own.first),
                                                                 float(own.second)};
    }
    __syncthreads();
}

} // namespace hifft
