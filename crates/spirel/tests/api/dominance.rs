//! In random graphs of blocks, a use is accepted exactly where its definition dominates it.

use spirel::Module;

const BLOCKS: usize = 7;

/// Whether `target` can be reached from the first block without passing `avoided`.
fn is_reached(successors: &[[usize; 2]], target: usize, avoided: usize) -> bool {
    let mut is_seen = [false; BLOCKS];
    let mut waiting = vec![0];
    while let Some(block) = waiting.pop() {
        if block != avoided && !std::mem::replace(&mut is_seen[block], true) {
            waiting.extend(successors.get(block).into_iter().flatten());
        }
    }
    is_seen[target]
}

fn function(successors: &[[usize; 2]], definer: usize, user: usize) -> String {
    let mut text = "func.func @f(%c: i1) {\n".to_owned();
    for block in 0..BLOCKS {
        if block > 0 {
            text += &format!("^b{block}:\n");
        }
        if block == definer {
            text += "%v = arith.constant 1 : i32\n";
        }
        if block == user {
            text += "%w = arith.addi %v, %v : i32\n";
        }
        text += &match successors.get(block) {
            Some([one, other]) => format!("cf.cond_br %c, ^b{one}, ^b{other}\n"),
            None => "return\n}".to_owned(),
        };
    }
    text
}

#[test]
fn a_use_needs_a_definition_on_every_path() {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..3000 {
        // Most edges go forward, as in structured code.
        let successors: Vec<_> = (0..BLOCKS - 1)
            .map(|block| {
                let lowest = if random.u8(..5) == 0 { 1 } else { block + 1 };
                [random.usize(block + 1..BLOCKS.min(block + 3)), random.usize(lowest..BLOCKS)]
            })
            .collect();
        let [definer, user] = [random.usize(..BLOCKS), random.usize(..BLOCKS)];
        let text = function(&successors, definer, user);
        assert_eq!(Module::parse(&text).is_ok(), !is_reached(&successors, user, definer), "{text}");
    }
}
