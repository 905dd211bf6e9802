use std::collections::BTreeMap;

use fairweight_core::dice::{Distribution, distribution};
use fairweight_core::expr::{NoNames, parse};
use fairweight_core::value::{Rational, Value};
use fairweight_core::{Dice, Rng};
use num_bigint::BigUint;
use num_traits::{One, Signed};
use serde::Deserialize;

use crate::{assert_fits, assert_refused, assert_true, evaluate};

type Chances = BTreeMap<Rational, Rational>;

fn whole(number: i64) -> Rational {
    Rational::from_integer(number.into())
}

fn exact(text: &str) -> Distribution {
    distribution(&parse(text).unwrap(), &NoNames).unwrap_or_else(|error| panic!("{text}: {error}"))
}

fn chances(text: &str) -> Chances {
    let found = exact(text);
    assert_eq!(&found.outcomes().iter().map(|(_, ways)| ways).sum::<BigUint>(), found.total(), "{text}");
    let chance = |(value, ways): &(Value, BigUint)| {
        let value = value.as_rational().unwrap_or_else(|| whole((*value == true.into()).into()));
        (value, Rational::new(ways.clone().into(), found.total().clone().into()))
    };
    let chances: Vec<_> = found.outcomes().iter().map(chance).collect();
    assert!(chances.is_sorted_by(|a, b| a.0 < b.0), "{text}");
    chances.into_iter().collect()
}

/// The slow and obvious way: list every combination.
fn brute_force(parts: &[&Chances], result: impl Fn(&[Rational]) -> Rational) -> Chances {
    let mut cases = vec![(Vec::new(), Rational::one())];
    for part in parts {
        let extend = |(values, chance): &(Vec<Rational>, Rational)| {
            let case =
                |(value, own): (&Rational, _)| ([&values[..], std::slice::from_ref(value)].concat(), chance * own);
            part.iter().map(case).collect::<Vec<_>>()
        };
        cases = cases.iter().flat_map(extend).collect();
    }
    let mut chances = Chances::new();
    for (values, chance) in cases {
        *chances.entry(result(&values)).or_default() += chance;
    }
    chances
}

fn die(sides: i64, rolls: u32) -> Chances {
    let plain: Chances = (1..=sides).map(|face| (whole(face), whole(sides).recip())).collect();
    if rolls == 1 {
        return plain;
    }
    brute_force(&[&plain, &die(sides, rolls - 1)], |v| if v[0] == whole(sides) { &v[0] + &v[1] } else { v[0].clone() })
}

fn pool(die: &Chances, count: usize, kept: std::ops::Range<usize>) -> Chances {
    brute_force(&vec![die; count], |faces| {
        let mut faces = faces.to_vec();
        faces.sort();
        faces[kept.clone()].iter().sum()
    })
}

fn random_term(rng: &mut Rng) -> (String, Chances) {
    let (count, sides) = (rng.int(0, 4) as usize, rng.int(1, 5));
    let some = rng.int(0, count as i64) as usize;
    let (suffix, kept) = match rng.int(0, 6) {
        0 => (format!("kh{some}"), count - some..count),
        1 => (format!("kl{some}"), 0..some),
        2 => (format!("dh{some}"), 0..count - some),
        3 => (format!("dl{some}"), some..count),
        4 => return (format!("({})", sides - 3), [(whole(sides - 3), whole(1))].into()),
        _ => (String::new(), 0..count),
    };
    (format!("{count}d{sides}{suffix}"), pool(&die(sides, 1), count, kept))
}

fn random_roll(rng: &mut Rng, depth: u32) -> (String, Chances) {
    type Rule = fn(&[Rational]) -> Rational;
    const FORMS: [(&str, Rule); 18] = [
        ("(A + B)", |v| &v[0] + &v[1]),
        ("(A - B)", |v| &v[0] - &v[1]),
        ("(-A + 3 * B)", |v| whole(3) * &v[1] - &v[0]),
        ("(A * B)", |v| &v[0] * &v[1]),
        ("(A / (abs(B) + 1))", |v| &v[0] / (v[1].abs() + whole(1))),
        ("floor(A / 2 + B)", |v| (&v[0] / whole(2) + &v[1]).floor()),
        ("min(A, B)", |v| (&v[0]).min(&v[1]).clone()),
        ("max(A, 2, B)", |v| (&v[0]).max(&v[1]).clone().max(whole(2))),
        ("clamp(A - B, -1, 2)", |v| (&v[0] - &v[1]).clamp(whole(-1), whole(2))),
        ("(A < B)", |v| whole((v[0] < v[1]).into())),
        ("(A <= B)", |v| whole((v[0] <= v[1]).into())),
        ("(A == B)", |v| whole((v[0] == v[1]).into())),
        ("(A != B)", |v| whole((v[0] != v[1]).into())),
        ("(A >= B)", |v| whole((v[0] >= v[1]).into())),
        ("(A > B)", |v| whole((v[0] > v[1]).into())),
        ("(A > 2 or not B in [1, 3])", |v| whole((v[0] > whole(2) || v[1] != whole(1) && v[1] != whole(3)).into())),
        ("if(A > 2, 0 + B, 7)", |v| if v[0] > whole(2) { v[1].clone() } else { whole(7) }),
        ("if(C > 2, A + 0, B - 0)", |v| v[usize::from(v[2] <= whole(2))].clone()),
    ];
    if depth == 0 {
        return random_term(rng);
    }
    let (form, rule) = rng.pick(&FORMS);
    let ((a_text, a), (b_text, b)) = (random_roll(rng, depth - 1), random_roll(rng, depth - 1));
    (form.replace('A', &a_text).replace('B', &b_text).replace('C', "d3"), brute_force(&[&a, &b, &die(3, 1)], rule))
}

#[test]
fn random_expressions_equal_brute_force() {
    let mut rng = Rng::new(1);
    for case in 0..600 {
        let (text, truth) = random_roll(&mut rng, case % 3);
        assert_eq!(chances(&text), truth, "{text}");
        let mean: Rational = truth.iter().map(|(value, chance)| value * chance).sum();
        assert_eq!(evaluate(&format!("mean({text})"), &NoNames), Ok(mean.into()), "{text}");
    }
}

#[test]
fn exploding_dice_equal_brute_force_up_to_the_cut() {
    let (d6, d2) = (die(6, 16), die(2, 40));
    assert_eq!(chances("d6!"), d6);
    assert_eq!(chances("2d6!"), pool(&d6, 2, 0..2));
    assert_eq!(chances("2d6!kl1"), pool(&d6, 2, 0..1));
    assert_eq!(chances("3d2!kh2"), pool(&d2, 3, 1..3));
}

#[test]
fn the_cut_says_where_it_is_and_what_lies_past_it() {
    let found = exact("2d6! + d10! + 3");
    let cut = found.cut().unwrap();
    assert_eq!(cut.rolls_by_sides, [(6, 16), (10, 12)].into());
    assert!((cut.probability / (2.0 / 6f64.powi(16) + 1e-12) - 1.0).abs() < 1e-9);
    assert!(exact("2d6").cut().is_none());
}

#[test]
fn large_sums_have_the_textbook_mean_and_variance() {
    for (count, sides) in [(1000u32, 6u32), (100, 100), (1, 100_000), (2000, 2)] {
        let found = exact(&format!("{count}d{sides}"));
        let moment = |power: u32| -> BigUint {
            found.outcomes().iter().map(|(value, ways)| ways * value.as_i64().unwrap().unsigned_abs().pow(power)).sum()
        };
        let (n, s, total) = (u64::from(count), u64::from(sides), BigUint::from(sides).pow(count));
        assert_eq!(moment(0), total);
        assert_eq!(moment(1) * 2u8, &total * (n * (s + 1)));
        assert_eq!(moment(2) * 12u8, total * (n * (s * s - 1) + 3 * (n * (s + 1)).pow(2)));
    }
    assert_eq!(chances("60d20 + 40d20"), chances("100d20"));
    assert_eq!(chances("2d6! + 3d6!"), chances("5d6!"));
    assert_eq!(chances("30d10kh12"), chances("132 - 30d10kl12"));
}

#[test]
fn well_known_figures_come_out() {
    assert_true(&[
        "mean(4d6kh3) == 15869 / 1296 and mean(4d6dl1) == mean(4D6K3)",
        "mean(2d20kh1) == 13.825 and mean(2d20kl1) == 7.175",
        "chance(5d8 >= 40) == 1 / 32768 and chance(2d6 == 7) == 1 / 6",
        "mean(d%) == 50.5 and mean(3 + d4 + 2d6) == 12.5",
        "chance(d6 - d6 == 0) == 1 / 6",
        "chance(2 * d6 == 7) == 0 and chance(2 * d6 == 12) == 1 / 6",
        "median(2d6) == 7 and median(d6) == 3 and quantile(d%, 90%) == 90",
        "quantile(3d6, 0) == 3 and quantile(3d6, 100%) == 18",
        "mean(10000d1000000) == 5000005000",
        "chance(d6 > mean(d6)) == 50%",
        "chance(d6 * 1e18 + d6 * 1e18 > 11e18) == 1 / 36",
    ]);
}

#[test]
fn the_mean_of_exploding_dice_is_the_true_one() {
    assert_true(&[
        "mean(d6!) == 4.2 and mean(wild) == 4.2 and mean(-3d6! / 2 + 1) == -5.3",
        "mean(if(d2 == 1, d6!, 0) * d4) == 5.25",
        "chance(d6! >= 13) == 1 / 36 and chance(d6! == 6) == 0",
    ]);
}

#[test]
fn text_that_spells_dice_counts_as_those_dice() {
    assert_true(&[
        "mean(dice) == 10 and mean(flat) == 5 and mean(hp) == 20 and mean('d4') == 2.5",
        "chance(potions[kind].dice >= hp) == chance(5d8 >= 20)",
        "chance(die == die) == 1 / 6",
        "mean(if(die == 'd6' and kind in ['minor'], dice, broken)) == 10",
        "mean(loot[d3].gold) == 12.5 / 3 and chance(loot[d3].gold == 4) == 1 / 12",
        "mean(d8) == 3 and mean(1d8) == 4.5",
        "mean(blank) == null and chance(blank > 1) == null and median(blank) == null",
    ]);
}

#[test]
fn faulty_dice_are_refused_with_the_cause() {
    assert_refused(&[
        ("mean(d1!)", "d1!", "explode for ever"),
        ("mean(2d0)", "2d0", "at least one side"),
        ("mean(2d6kh3)", "2d6kh3", "3 dice out of 2"),
        ("1 + mean(broken)", "broken", "in '2d0', a die needs"),
        ("chance(unfinished == 7)", "unfinished", "ends too early"),
        ("mean(kind)", "kind", "the text 'minor'"),
        ("median(kind)", "kind", "the text 'minor'"),
        ("mean(6 / (d6 - 1))", "6 / (d6 - 1)", "divides by zero"),
        ("chance(2d6)", "2d6", "true or false"),
        ("quantile(d6, 90)", "90", "from 0 to 100%"),
        ("quantile(d6!, 100%)", "d6!", "no highest roll"),
        ("2d6 + 1", "2d6", "no single value"),
        ("mean(d6 where hp > 1)", "mean(d6 where hp > 1)", "needs trials"),
    ]);
}

#[test]
fn absurd_sizes_are_refused_with_the_limit() {
    assert_refused(&[
        ("median(99999999999d6)", "99999999999d6", "limit is 10000"),
        ("median(d99999999999)", "d99999999999", "limit is 1000000"),
        ("median(10000d1000)", "10000d1000", "limit is 1000000 different results"),
        ("median(10000d6)", "10000d6", "limit is 64 MB"),
        ("median(10000d1000kh1)", "10000d1000kh1", "limit is 65536 bits"),
        ("median(500d100kh250)", "500d100kh250", "limit is 500 million steps"),
        ("median(d10000 * d10000)", "d10000 * d10000", "limit is 500 million steps"),
    ]);
}

#[test]
fn rolling_agrees_with_the_exact_distribution() {
    let rolls = ["2d6+3", "1d5+1d5", "d6-d6", "2*d6", "-(d4 - 2) * 3", "d%", "3d6!", "4d6kh3", "3d4!kl2", "7"];
    for text in rolls.into_iter().chain(["max(1, d4 - 2)", "floor(2d6 * 1.5)", "if(d20 == 20, 4d6, 2d6)", "d6 * d6"]) {
        let (dice, rows, mut rng) = (text.parse::<Dice>().unwrap(), exact(text).rows(), Rng::new(2));
        let mut counts = vec![0; rows.len()];
        for _ in 0..100_000 {
            let roll = Some(dice.roll(&mut rng));
            counts[rows.binary_search_by_key(&roll, |row| row.value.as_i64()).expect(text)] += 1;
        }
        assert_fits(&counts, &rows.iter().map(|row| row.probability).collect::<Vec<_>>(), text);
        let mean: f64 = rows.iter().map(|row| row.value.as_f64().unwrap() * row.probability).sum();
        assert!((dice.mean() - mean).abs() < 1e-9, "{text}");
    }
}

#[test]
fn a_sum_draws_its_dice_in_the_order_written_and_the_rest_take_one_draw() {
    let (mut ours, mut by_hand) = (Rng::new(3), Rng::new(3));
    let (sum, other): (Dice, Dice) = ("2d6 - d4 + 3".parse().unwrap(), "max(2, d4)".parse().unwrap());
    for _ in 0..100 {
        assert_eq!(sum.roll(&mut ours), by_hand.int(1, 6) + by_hand.int(1, 6) - by_hand.int(1, 4) + 3);
        assert_eq!(other.roll(&mut ours), [2, 2, 3, 4][(by_hand.bits() >> 62) as usize]);
    }
}

#[test]
fn dice_that_could_fail_are_refused_before_any_roll() {
    for (text, words) in [
        ("d6 / 2", "floor(...)"),
        ("floor(6 / (d6 - 1))", "divides by zero"),
        ("d6 * 9000000000000000000", "limit of 9e18"),
        ("d20 >= 11", "if(d20 >= 11, 1, 0)"),
        ("2d6 + str", "nothing here is called `str`"),
        ("", "empty"),
    ] {
        let message = text.parse::<Dice>().unwrap_err().to_string();
        assert!(message.starts_with(&format!("'{text}' cannot be rolled")) && message.contains(words), "{message}");
    }
}

#[test]
fn dice_are_read_from_text_or_a_whole_number() {
    assert_eq!(Dice::deserialize(Value::from(" 2d6+3 ")).unwrap().to_string(), "2d6+3");
    assert_eq!(Dice::deserialize(Value::Int(-4)).unwrap().roll(&mut Rng::new(1)), -4);
    assert_eq!(Dice::deserialize(Value::Float(4.0)).unwrap().mean(), 4.0);
    assert_eq!(serde_json::from_str::<Dice>("4").unwrap().mean(), 4.0);
    assert!(Dice::deserialize(Value::Float(4.5)).unwrap_err().to_string().contains("whole number"));
    assert!(Dice::deserialize(Value::Bool(true)).unwrap_err().to_string().contains("2d6+3"));
}
