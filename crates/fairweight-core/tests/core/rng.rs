use std::array::from_fn;

use fairweight_core::Rng;

use crate::assert_fits;

/// Blackman and Vigna's xoshiro256++, seeded by SplitMix64, written from their description.
fn reference(mut seed: u64) -> impl FnMut() -> u64 {
    let mut s: [u64; 4] = from_fn(|_| {
        seed = seed.wrapping_add(0x9e3779b97f4a7c15);
        let z = [(30, 0xbf58476d1ce4e5b9), (27, 0x94d049bb133111eb)]
            .into_iter()
            .fold(seed, |z, (shift, factor)| (z ^ (z >> shift)).wrapping_mul(factor));
        z ^ (z >> 31)
    });
    move || {
        let [a, b, c, d] = s;
        s = [a ^ d ^ b, b ^ c ^ a, c ^ a ^ (b << 17), (d ^ b).rotate_left(45)];
        a.wrapping_add(d).rotate_left(23).wrapping_add(a)
    }
}

#[test]
fn bits_are_xoshiro256_plus_plus_seeded_by_splitmix64() {
    for seed in [0, 1, 42, (1 << 31) - 1, u64::MAX] {
        let (mut ours, mut theirs) = (Rng::new(seed), reference(seed));
        assert!((0..1000).all(|_| ours.bits() == theirs()), "seed {seed}");
    }
}

fn first<T, const N: usize>(mut draw: impl FnMut(&mut Rng) -> T) -> [T; N] {
    let mut rng = Rng::new(42);
    from_fn(|_| draw(&mut rng))
}

/// These come from a separate implementation. Every saved seed rests on them: never update them.
#[test]
fn every_method_gives_the_draws_that_it_always_has() {
    assert_eq!(first(Rng::bits), [15021278609987233951, 5881210131331364753]);
    assert_eq!(first(|rng| rng.int(1, 20)), [17, 7, 20, 15, 16, 12, 3, 13]);
    // Half of all draws are rejected for a range of this width.
    let wide = [-1671080952761705528, 4463135939565352646, 1855148451452164828, 969583453390267811];
    assert_eq!(first(|rng| rng.int(-(1 << 62), 1 << 62)), wide);
    assert_eq!(first(|rng| rng.int(i64::MIN, i64::MAX)), [-3425465463722317665]);
    assert_eq!(first(Rng::float), [0.8143051451229099, 0.3188210400616611]);
    assert_eq!(first(|rng| rng.chance(0.6)), [false, true, false, false, false, true]);
    assert_eq!(first(|rng| *rng.pick(&['a', 'b', 'c'])), ['c', 'a', 'c', 'c', 'c', 'b']);
    assert_eq!(first(|rng| rng.weighted(&[1.0, 0.0, 2.0, 3.0])), [3, 2, 3, 3, 3, 3, 0, 3]);
    assert_eq!(first(shuffled), [[7, 0, 1, 4, 3, 5, 2, 6]]);
    assert_eq!(first(|rng| rng.stream("loot").bits()), [5829168703531444469]);
    assert_eq!(first(|rng| rng.stream("loot").stream("gems").bits()), [11727256275824709873]);
    assert_eq!(first(|rng| rng.fork("day", 3).bits()), [16088208953593070014]);
}

fn shuffled<const N: usize>(rng: &mut Rng) -> [usize; N] {
    let mut items = from_fn(|at| at);
    rng.shuffle(&mut items);
    items
}

/// Tallies one draw from each of many neighbouring seeds, and then many draws from one seed.
#[track_caller]
fn assert_draws_fit(what: &str, probabilities: &[f64], draw: impl Fn(&mut Rng) -> usize) {
    let (mut across, mut along) = (vec![0; probabilities.len()], vec![0; probabilities.len()]);
    let mut rng = Rng::new(1);
    for seed in 0..100_000 {
        across[draw(&mut Rng::new(seed))] += 1;
        along[draw(&mut rng)] += 1;
    }
    assert_fits(&across, probabilities, what);
    assert_fits(&along, probabilities, what);
}

#[test]
fn draws_have_the_chances_that_they_promise() {
    assert_draws_fit("int", &[1.0 / 7.0; 7], |rng| (rng.int(-3, 3) + 3) as usize);
    assert_draws_fit("wide int", &[1.0 / 3.0; 3], |rng| rng.int(i64::MIN, (1 << 62) - 1).rem_euclid(3) as usize);
    assert_draws_fit("float", &[0.01; 100], |rng| (rng.float() * 100.0) as usize);
    assert_draws_fit("chance", &[0.7, 0.3], |rng| rng.chance(0.3).into());
    assert_draws_fit("pick", &[0.2; 5], |rng| *rng.pick(&[0, 1, 2, 3, 4]));
    assert_draws_fit("weighted", &[0.1, 0.6, 0.3], |rng| rng.weighted(&[0.5, 3.0, 1.5]));
    assert_draws_fit("shuffle", &[1.0 / 6.0; 6], |rng| {
        let [a, b, c] = shuffled(rng);
        2 * a + usize::from(b > c)
    });
}

#[test]
fn the_impossible_never_happens_and_the_certain_always_does() {
    let mut rng = Rng::new(1);
    for _ in 0..10_000 {
        assert!(!rng.chance(0.0) && rng.chance(1.0));
        assert_eq!((rng.int(5, 5), rng.weighted(&[0.0, 1e-300, 0.0])), (5, 1));
    }
}

#[test]
fn streams_and_forks_are_independent_of_each_other_and_of_their_parent() {
    let assert_independent = |what: &str, a: fn(&mut Rng) -> u64, b: fn(&mut Rng) -> u64| {
        assert_draws_fit(what, &[1.0 / 64.0; 64], |rng| (a(rng) >> 61 << 3 | b(rng) >> 61) as usize);
    };
    assert_independent("parent and stream", Rng::bits, |rng| rng.stream("a").bits());
    assert_independent("two streams", |rng| rng.stream("a").bits(), |rng| rng.stream("b").bits());
    assert_independent(
        "streams nested both ways",
        |rng| rng.stream("a").stream("b").bits(),
        |rng| rng.stream("b").stream("a").bits(),
    );
    assert_draws_fit("neighbouring forks", &[1.0 / 64.0; 64], |rng| {
        let day = rng.bits() >> 32;
        (rng.fork("day", day).int(0, 7) * 8 + rng.fork("day", day + 1).int(0, 7)) as usize
    });
}

#[test]
fn no_draw_elsewhere_moves_a_stream_or_a_fork() {
    let (mut quiet, mut busy) = (Rng::new(9), Rng::new(9));
    for day in 0..20 {
        busy.bits();
        busy.stream("combat").bits();
        assert_eq!(quiet.stream("loot").bits(), busy.stream("loot").bits());
        assert_eq!(quiet.fork("day", day).bits(), busy.fork("day", day).bits());
    }
    assert_eq!(quiet.bits(), Rng::new(9).bits());
}

#[test]
fn a_draw_that_makes_no_sense_panics() {
    let draws: [fn(&mut Rng) -> usize; 5] = [
        |rng| rng.int(2, 1) as usize,
        |rng| *rng.pick(&[]),
        |rng| rng.weighted(&[0.0]),
        |rng| rng.weighted(&[2.0, -1.0]),
        |rng| rng.weighted(&[1.0, f64::NAN]),
    ];
    assert!(draws.iter().all(|draw| std::panic::catch_unwind(|| draw(&mut Rng::new(1))).is_err()));
}
