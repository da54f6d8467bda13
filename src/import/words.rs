//! The words that headings and cells use, in the languages that we know. Other languages are read
//! from the shape of the table alone. Entries are in the form that [`fold`] gives.

use std::sync::LazyLock;

use foldhash::HashMap;

use crate::exam::fold;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Word {
    // The ways to know a student, best first.
    SchoolId,
    StudentId,
    PlatformId,
    /// A bare `ID`, which may only count responses.
    Id,
    Email,
    Name,
    FirstName,
    LastName,

    Counter,
    Class,
    Subject,
    Question,
    QuestionText,
    Score,
    ManualScore,
    Answer,
    Key,
    Max,
    Concept,
    Total,
    Status,
    Attempt,
    Time,
    Version,
    /// Worked out from the marks.
    Derived,
    /// Known, and of no use here.
    Other,
    /// Labels a row that is no student.
    Summary,
    /// The name of a subject, which heads a column of totals.
    SubjectName,
}

impl Word {
    pub fn is_identity(self) -> bool {
        self <= Self::LastName
    }
}

const HEADINGS: &[(Word, &str)] = &[
    (
        Word::SchoolId,
        "sisid sisuserid externalid customid externalref idnumber schoolid upn uln admissionnumber admissionno \
         adno idnummer matrikelnummer numerodidentification numerodeid numerodeidentificacion \
         numerodeidentificacao codiceidentificativo matricule matricula matricola 学籍号 学籍番号",
    ),
    (
        Word::StudentId,
        "student studentid studentno studentnumber studentnum studentcode student# stuid sid username user userid \
         uid login learner learnerid pupil pupilid pupilnumber candidate candidateid candidateno candidatenumber \
         examinee examineeid person personid respondent participant rollno rollnumber benutzername anmeldename \
         schuler schulerin schulerid schulernummer eleve etudiant nomdutilisateur alumno estudiante usuario \
         nombredeusuario aluno estudante nomedeusuario nomedousuario studente alunno leerling leerlingnummer \
         studentnummer gebruikersnaam 学号 考号 准考证号 考生号 考籍号 学生编号 学生id 学生 用户名 學號 考號 \
         ученик студент",
    ),
    (Word::PlatformId, "zipgradeid"),
    (Word::Id, "id identifiant 编号"),
    (
        Word::Email,
        "email emailaddress mail emailadresse emailadres courriel adressedecourriel adresseemail \
         adressedemessagerie correo correoelectronico direcciondecorreo direcciondecorreoelectronico \
         enderecodeemail indirizzoemail 邮箱 电子邮件 电子邮箱 电子邮件地址 メールアドレス",
    ),
    (
        Word::Name,
        "name names fullname studentname pupilname yourname candidatename learnername nom nomcomplet nombre \
         nombrecompleto nome nomecompleto naam namn navn 姓名 学生姓名 考生姓名 名称 氏名 名前 фио",
    ),
    (Word::FirstName, "firstname forename givenname first vorname prenom voornaam fornamn imie 名 名字 имя"),
    (
        Word::LastName,
        "lastname surname familyname last nachname familienname nomdefamille apellido apellidos sobrenome apelido \
         cognome achternaam efternamn nazwisko 姓 姓氏 фамилия",
    ),
    (Word::Counter, "# no nr num number sno serial row index seat 序号 座号 座位号"),
    (
        Word::Class,
        "class classname classid quizclass section sections group groups form set teachinggroup tutorgroup \
         homeroom period klasse gruppe classe groupe clase grupo turma sezione klas klass klasa 班级 班 班别 \
         行政班 班級 クラス класс",
    ),
    (Word::Subject, "subject fach matiere asignatura disciplina 科目 学科"),
    (
        Word::Question,
        "item itemid itemno itemnumber items question questions questionid questionno questionnumber question# q \
         qno qid qn q# exercise exerciseid exerid problem problemid testid task frage frageid fragenid aufgabe \
         pregunta iddepregunta iddelaquestion pergunta iddapergunta questao domanda vraag 题号 题目 试题 小题 \
         小题号 题目编号 題號 問題",
    ),
    (Word::QuestionText, "questiontext questiontitle stem 题干"),
    (
        Word::Score,
        "score scores points point pts mark marks result correct autoscore earnedpt earnedpoint pointsearned \
         pointsawarded punkte punktzahl automatischepunktzahl puntos puntuacion puntuacionautomatica \
         noteautomatique pontuacaoautomatica puan puntaje pontos pontuacao punti punteggio punten poang 得分 分数 成绩 \
         点数 スコア баллы балл",
    ),
    (Word::ManualScore, "manualscore manuellepunktzahl puntuacionmanual notemanuelle pontuacaomanual 手动评分"),
    (
        Word::Answer,
        "answer response stu choice studentanswer studentresponse antwort reponse respuesta resposta risposta \
         antwoord 作答 答题 选项 学生答案",
    ),
    (
        Word::Key,
        "key prikey answerkey answers correctanswer rightanswer correctresponse solution losung corrige clave \
         gabarito 答案 标准答案 正确答案 参考答案",
    ),
    (
        Word::Max,
        "max maximum maxmark maxmarks maxscore maxpoints maximummark maximummarks maximumscore maximumpoints \
         outof marksavailable availablemarks fullscore fullmark fullmarks possible possiblepoints pointspossible \
         posspt possiblepts pointvalue worth maxpunkte maximalpunktzahl hochstpunktzahl moglichepunkte bareme \
         pointspossibles maximo puntosposibles puntuacionmaxima pontuacaomaxima pontospossiveis erreichbarepunkte tampuan \
         maks макс 満点 massimo 分值 满分 满分值 配分 滿分 配点",
    ),
    (
        Word::Concept,
        "concept concepts topic topics skill skills skillid skillname tag tags knowledge knowledgecode \
         knowledgepoint knowledgepoints kc attribute attributes objective objectives learningobjective standard \
         standards outcome strand thema themen kompetenz theme notion competence tema concepto conceito \
         habilidade argomento chapitre kapitel onderwerp 知识点 考点 考查知识点 考查内容 知識點 単元 тема",
    ),
    (
        Word::Total,
        "total totals totalscore totalpoints totalmark totalmarks sum grade rawscore rawmark earnedpoints \
         earnedpts numcorrect summe gesamt gesamtpunkte gesamtpunktzahl bewertung note totaldespoints scoretotal \
         calificacion nota puntuaciontotal totaldepuntos pontuacaototal avaliar totale valutazione totaal cijfer \
         总分 总得分 总成绩 合计 全卷 总计 卷面分 總分 合計 итого",
    ),
    (Word::Status, "status state estado etat stato 状态 备注"),
    (Word::Attempt, "attempt attemptnumber versuch tentative intento tentativa 尝试"),
    (
        Word::Time,
        "timestamp started startedon starttime submitted submissiontime date zeitstempel begonnen begonnenam \
         startzeit horodateur commence commencele marcatemporal comenzado comenzadoel iniciadoem 时间戳记 \
         开始时间 提交时间",
    ),
    (Word::Version, "keyversion version variant booklet 卷别"),
    (
        Word::Derived,
        "% percent percentage percentcorrect pct rank position average mean level band ncorrect nincorrect \
         numquestions subtotal prozent zensur notenpunkte отметка rang pourcentage porcentaje 排名 名次 校次 班次 \
         级次 校名次 班名次 校排名 班排名 班排 级排 校排 班级排名 年级排名 等级 客观分 主观分 客观题 主观题 \
         得分率 小计",
    ),
    (
        Word::Other,
        "age sex gender dob dateofbirth year yeargroup pp sen send eal fsm target attendance teacher school \
         comment comments feedback notes viewcount submissioncount submissionid lateness sectionid sectionsisid \
         duration timetaken completed completiontime quizname type difficulty geschlecht alter sexe sexo edad \
         性别 年龄 年级 学校 考场 题型 难度 预估难度",
    ),
    (
        Word::Summary,
        "overallaverage groupaverage classaverage classmean avg median mode stdev sd standarddeviation min \
         minimum highest lowest facility %ofmarks %correct count durchschnitt gesamtdurchschnitt \
         gruppendurchschnitt mittelwert moyenne moyenneglobale moyennedugroupe promedio promediogeneral \
         promediodelgrupo media mediageral mediagenerale gemiddelde 平均 平均分 均分 班级平均 班级均分 年级平均 \
         年级均分 总平均 总平均分 最高分 最低分 标准差 区分度 满分人数 难度系数 среднее",
    ),
    (
        Word::SubjectName,
        "math maths mathematics english physics chemistry biology science history geography politics french 语文 \
         数学 英语 物理 化学 生物 历史 政治 地理",
    ),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum State {
    Unanswered,
    Unmarked,
    NotAsked,
    Absent,
    /// An attempt that was never handed in.
    Unfinished,
    Right,
    Wrong,
}

const STATES: &[(State, &str)] = &[
    (State::Unanswered, "unanswered noanswer notanswered noresponse nr blank omit omitted skipped 未答 未作答 空"),
    (
        State::Unmarked,
        "requiresgrading needsgrading notyetgraded notgraded ungraded unmarked pending bewertungnotwendig \
         bishernichtbewertet necessiteevaluation pasencoreevalue requierecalificacion sincalificaraun \
         requeravaliacao beoordelingvereist 要評定 требуетоценивания 未评 未评分 未批 未批改 未阅 待批改 需要评分",
    ),
    (State::NotAsked, "na nan null none notasked notapplicable ex excused exempt 未选 未选做 免考"),
    (
        State::Absent,
        "ab abs absent missing noshow dns didnotsit abwesend fehlt krank absente ausente assente falta faltou \
         afwezig 缺考 缺 缺席 未考 请假 欠席",
    ),
    (
        State::Unfinished,
        "inprogress neversubmitted overdue abandoned inbearbeitung nieabgegeben encours jamaisenvoye encurso \
         nuncapresento emprogresso 进行中 从未提交",
    ),
    (State::Right, "true correct right richtig wahr vrai verdadero 对 正确"),
    (State::Wrong, "false incorrect wrong falsch faux falso 错 错误"),
];

fn index<T: Copy>(table: &[(T, &str)]) -> HashMap<String, T> {
    table.iter().flat_map(|&(meaning, words)| words.split_whitespace().map(move |word| (fold(word), meaning))).collect()
}

pub fn heading(text: &str) -> Option<Word> {
    static WORDS: LazyLock<HashMap<String, Word>> = LazyLock::new(|| index(HEADINGS));
    if text.len() > 60 { None } else { WORDS.get(&fold(text)).copied() }
}

pub fn state(text: &str) -> Option<State> {
    static WORDS: LazyLock<HashMap<String, State>> = LazyLock::new(|| index(STATES));
    WORDS.get(&fold(text)).copied()
}
