//! One number for each point of a panel, and arithmetic on all of them at once.

use pulp::Simd;

/// The number of points in a panel, whatever the instruction set.
pub const WIDTH: usize = 16;

/// One number for each point of a panel.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C, align(64))]
pub struct Lanes(pub [f64; WIDTH]);

macro_rules! lanewise {
    ($($(#[$doc:meta])* $name:ident($($other:ident),*) = $operation:ident;)*) => {$(
        $(#[$doc])*
        #[inline(always)]
        pub fn $name<S: Simd>(mut self, simd: S $(, $other: Self)*) -> Self {
            for v in 0..Self::vectors::<S>() {
                self.set::<S>(v, simd.$operation(self.get::<S>(v) $(, $other.get::<S>(v))*));
            }
            self
        }
    )*};
}

macro_rules! choice {
    ($($(#[$doc:meta])* $name:ident = $comparison:ident;)*) => {$(
        $(#[$doc])*
        #[inline(always)]
        pub fn $name<S: Simd>(mut self, simd: S, other: Self, yes: Self, no: Self) -> Self {
            for v in 0..Self::vectors::<S>() {
                let holds = simd.$comparison(self.get::<S>(v), other.get::<S>(v));
                self.set::<S>(v, simd.select_f64s(holds, yes.get::<S>(v), no.get::<S>(v)));
            }
            self
        }
    )*};
}

macro_rules! reduction {
    ($($(#[$doc:meta])* $name:ident = $across:ident, $within:ident;)*) => {$(
        $(#[$doc])*
        #[inline(always)]
        pub fn $name<S: Simd>(self, simd: S) -> f64 {
            let mut all = self.get::<S>(0);
            for v in 1..Self::vectors::<S>() {
                all = simd.$across(all, self.get::<S>(v));
            }
            simd.$within(all)
        }
    )*};
}

impl Lanes {
    /// The same number in every lane.
    #[inline(always)]
    pub const fn splat(value: f64) -> Self {
        Self([value; WIDTH])
    }

    /// `first`, `first + 1`, …: the indices of a panel's points, which f64 holds exactly.
    #[inline(always)]
    pub fn counting<S: Simd>(simd: S, first: usize) -> Self {
        const STEPS: Lanes =
            Lanes([0., 1., 2., 3., 4., 5., 6., 7., 8., 9., 10., 11., 12., 13., 14., 15.]);
        Self::splat(first as i64 as f64).add(simd, STEPS)
    }

    /// The first [`WIDTH`] of `values`, with `padding` in place of any that are lacking.
    #[inline(always)]
    pub fn load(values: &[f64], padding: f64) -> Self {
        if let Some(whole) = values.first_chunk() {
            return Self(*whole);
        }
        let mut lanes = Self::splat(padding);
        lanes.0[..values.len()].copy_from_slice(values);
        lanes
    }

    /// Writes as many lanes as `values` has room for.
    #[inline(always)]
    pub fn store(self, values: &mut [f64]) {
        match values.first_chunk_mut() {
            Some(whole) => *whole = self.0,
            None => values.copy_from_slice(&self.0[..values.len()]),
        }
    }

    /// The number of machine vectors that the lanes fill.
    #[inline(always)]
    pub const fn vectors<S: Simd>() -> usize {
        WIDTH / S::F64_LANES
    }

    /// The machine vector at `index`.
    #[inline(always)]
    pub fn get<S: Simd>(&self, index: usize) -> S::f64s {
        S::as_simd_f64s(&self.0).0[index]
    }

    /// Replaces the machine vector at `index`.
    #[inline(always)]
    pub fn set<S: Simd>(&mut self, index: usize, vector: S::f64s) {
        S::as_mut_simd_f64s(&mut self.0).0[index] = vector;
    }

    lanewise! {
        /// `self + other`.
        add(other) = add_f64s;
        /// `self − other`.
        sub(other) = sub_f64s;
        /// `self × other`.
        mul(other) = mul_f64s;
        /// `self ÷ other`.
        div(other) = div_f64s;
        /// `self × factor + term`, fused where the processor can.
        mul_add(factor, term) = mul_add_e_f64s;
        /// The smaller of each pair.
        min(other) = min_f64s;
        /// The larger of each pair.
        max(other) = max_f64s;
        /// Absolute values.
        abs() = abs_f64s;
        /// Square roots.
        sqrt() = sqrt_f64s;
    }

    choice! {
        /// `yes` where `self < other`, and `no` elsewhere.
        if_less = less_than_f64s;
        /// `yes` where `self == other`, and `no` elsewhere.
        if_equal = equal_f64s;
    }

    reduction! {
        /// The smallest lane.
        smallest = min_f64s, reduce_min_f64s;
        /// The largest lane.
        largest = max_f64s, reduce_max_f64s;
        /// The sum of the lanes.
        sum = add_f64s, reduce_sum_f64s;
    }

    /// Whether `self < other` in any lane.
    #[inline(always)]
    pub fn any_less<S: Simd>(self, simd: S, other: Self) -> bool {
        let mut any = simd.less_than_f64s(self.get::<S>(0), other.get::<S>(0));
        for v in 1..Self::vectors::<S>() {
            any = simd.or_m64s(any, simd.less_than_f64s(self.get::<S>(v), other.get::<S>(v)));
        }
        // Only "none" is trusted: with AVX-512, pulp 0.22 counts the position from the wrong end.
        simd.first_true_m64s(any) < S::F64_LANES
    }

    /// The smallest lane, and the least of `indices` among the lanes that hold it.
    #[inline(always)]
    pub fn smallest_with<S: Simd>(self, simd: S, indices: Self) -> (f64, usize) {
        let smallest = self.smallest(simd);
        let holders = self.if_equal(simd, Self::splat(smallest), indices, Self::splat(f64::MAX));
        (smallest, holders.smallest(simd) as i64 as usize)
    }
}

/// The least of a run of panels, and the first index that has it.
#[derive(Clone, Copy, Debug)]
pub struct Least {
    values: Lanes,
    found: Lanes,
    next: Lanes,
}

impl Least {
    /// Indices are counted from here, so that the low bits hold them and need no conversion.
    const ORIGIN: f64 = (1u64 << 52) as f64;

    /// Starts before the panel whose first index is `first`.
    #[inline(always)]
    pub fn new<S: Simd>(simd: S, first: usize) -> Self {
        let next = Lanes::counting(simd, first).add(simd, Lanes::splat(Self::ORIGIN));
        Self { values: Lanes::splat(f64::INFINITY), found: next, next }
    }

    /// Takes the next panel.
    #[inline(always)]
    pub fn offer<S: Simd>(&mut self, simd: S, values: Lanes) {
        self.found = values.if_less(simd, self.values, self.next, self.found);
        self.values = values.min(simd, self.values);
        self.next = self.next.add(simd, Lanes::splat(WIDTH as f64));
    }

    /// The least value and its index.
    #[inline(always)]
    pub fn finish<S: Simd>(self, simd: S) -> (f64, usize) {
        // A second reduction would double the wait, and only a tie needs it.
        let (least, mut holders) = (self.values.smallest(simd), 0u16);
        for (lane, &value) in self.values.0.iter().enumerate() {
            holders |= u16::from(value == least) << lane;
        }
        let mut first = self.found.0[holders.trailing_zeros() as usize % WIDTH];
        if !holders.is_power_of_two() {
            let (least, far) = (Lanes::splat(least), Lanes::splat(f64::MAX));
            first = self.values.if_equal(simd, least, self.found, far).smallest(simd);
        }
        (least, first.to_bits() as u32 as usize)
    }
}
