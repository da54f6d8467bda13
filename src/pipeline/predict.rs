//! Predicts the answers that were asked for, those of unknown students and questions included.

use burn::tensor::Device;

use crate::{
    diagnosis::{Posterior, Source, Weights},
    exam::{Answers, Paper},
    model::network::{Network, Shape, init},
    protocol::{Asked, Failure, FineTune},
};

/// For each question that can be asked about: its number if it was trained on, and its skills.
fn questions(paper: &Paper, answers: &Answers, asked: &Asked) -> Vec<(Option<usize>, Vec<usize>)> {
    let skills = |names: &Vec<String>| {
        names.iter().filter_map(|name| answers.concepts.iter().position(|own| own == name)).collect()
    };
    let all = paper.questions.iter().map(|question| &question.concepts).chain(&asked.new_questions).enumerate();
    let describe = |(place, names)| match answers.number(place) {
        Some(number) => (Some(number), answers.tags[number].clone()),
        None => (None, skills(names)),
    };
    all.take_while(|_| !asked.pairs.is_empty()).map(describe).collect()
}

pub fn with_linked(paper: &Paper, answers: &Answers, posterior: &Posterior, asked: &Asked) -> Vec<f32> {
    let (mut curves, members) = (posterior.curves.clone(), answers.members());
    let number = |(number, tags): (Option<usize>, Vec<usize>)| {
        let like_its_peers = || {
            let peers: Vec<usize> = tags.iter().flat_map(|&skill| members[skill].iter().copied()).collect();
            curves.add_like(&if peers.len() < 3 { (0..answers.questions()).collect() } else { peers })
        };
        (number.unwrap_or_else(like_its_peers), tags)
    };
    let questions: Vec<_> = questions(paper, answers, asked).into_iter().map(number).collect();
    let predict = |&(student, question): &(u32, u32)| {
        let (number, tags) = &questions[question as usize];
        curves.expect(*number, posterior.belief_on(student as usize, tags))
    };
    asked.pairs.iter().map(predict).collect()
}

pub async fn with_network(
    FineTune { paper, settings, asked, .. }: &FineTune,
    answers: &Answers,
    weights: &Weights,
    source: Option<&Source>,
    device: &Device,
) -> Result<Vec<f32>, Failure> {
    if asked.pairs.is_empty() {
        return Ok(Vec::new());
    }
    let people = 0..answers.students() + asked.strangers.len();
    let students: Vec<_> = people.clone().map(|person| (person < answers.students()).then_some(person)).collect();
    let (numbers, mut tags): (Vec<_>, Vec<_>) = questions(paper, answers, asked).into_iter().unzip();
    // A network sees a student only through a question's skills, so one with none takes the commonest.
    let commonest =
        answers.members().iter().enumerate().max_by_key(|(_, members)| members.len()).map(|(skill, _)| skill);
    tags.iter_mut().filter(|tags| tags.is_empty()).for_each(|tags| tags.extend(commonest));
    let weights =
        init::rearranged(weights, &students, &numbers, source.and_then(|source| init::anchors(source, people)));
    Network::with_tags(&weights, Shape::new(settings), &tags, device).predict(asked.pairs.iter().copied()).await
}
