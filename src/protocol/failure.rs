//! Why a stage gave no result.

use serde::{Deserialize, Serialize};

use crate::{
    diagnosis::calibration::LEAST_STUDENTS,
    exam::Note,
    report::{Language, notes, tr},
};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Failure {
    Paper(Note),
    NoAnswers,
    Diverged,
    Device(String),
    Crashed(String),
    NotLoaded,
    FileGone,
    OtherBuild,
    NoLayers,
    UnknownSubject(String),
    NotCalibrated,
    TooFewToCalibrate,
    ParametersNameStudents,
    NeedsPassphrase,
    WrongPassphrase,
    DamagedFile,
    NewerFile,
    TooLargeToSave,
    Export(String),
}

impl Failure {
    pub fn explain(&self, language: Language) -> String {
        match self {
            Self::Paper(note) => notes::sentence(note, language),
            Self::TooLargeToSave => tr!(
                language,
                "the project is too large to open again, so it was not saved; save fewer subjects at a time",
                "项目过大，保存后将无法打开，因此未保存。请分学科保存"
            ),
            Self::NoAnswers => tr!(language, "there are no marked answers to work from", "没有可用的已评分作答"),
            Self::Diverged => tr!(
                language,
                "the training did not settle; try another seed or smaller widths",
                "训练未能收敛，请换一个随机种子或减小网络宽度"
            ),
            Self::Device(detail) => {
                tr!(language, "the graphics processor failed ({detail})", "图形处理器出错（{detail}）")
            }
            Self::Crashed(detail) => tr!(
                language,
                "the work stopped unexpectedly, perhaps for lack of memory; close other tabs or use fewer files, and try again ({detail})",
                "计算意外中止，可能是内存不足。请关闭其他标签页或减少文件后重试（{detail}）"
            ),
            Self::NotLoaded => tr!(
                language,
                "part of the app could not be loaded; check the connection and try again",
                "程序的一部分未能载入，请检查网络连接后重试"
            ),
            Self::FileGone => tr!(
                language,
                "it is a folder, or has changed or moved since it was added; add the file again",
                "这是文件夹，或文件在添加后已被修改或移动，请重新添加"
            ),
            Self::OtherBuild => tr!(
                language,
                "the site has been updated; save your project, close this tab and open it again",
                "网站已更新。请保存项目，关闭此标签页后重新打开"
            ),
            Self::NoLayers => tr!(
                language,
                "the linked model has no layers to transfer; choose transfer `students` or `none`, or a network",
                "联结模型没有可迁移的网络层，请改用其他迁移方式或选择神经网络"
            ),
            Self::UnknownSubject(name) => {
                tr!(language, "there is no subject called “{name}”", "没有名为“{name}”的学科")
            }
            Self::NotCalibrated => tr!(
                language,
                "the calibration has no paper with this name and these questions; give the subject the calibration's name for it",
                "标定文件中没有与此名称和题目相符的试卷，请将学科改为标定文件中的名称"
            ),
            Self::TooFewToCalibrate => tr!(
                language,
                "a calibration needs questions that at least {LEAST_STUDENTS} students answered",
                "标定至少需要 {LEAST_STUDENTS} 名学生作答"
            ),
            Self::ParametersNameStudents => tr!(
                language,
                "the parameters name every student, so they cannot be exported for one class or with pseudonyms",
                "参数文件包含所有学生的学号，不能按班级或以化名导出"
            ),
            Self::NeedsPassphrase => tr!(language, "the project is locked with a passphrase", "该项目已用口令加密"),
            Self::WrongPassphrase => tr!(language, "the passphrase is wrong", "口令不正确"),
            Self::DamagedFile => tr!(language, "the file is damaged or cut short", "文件已损坏或不完整"),
            Self::NewerFile => tr!(
                language,
                "the file was saved by a newer version of tlcd; update to open it",
                "该文件由更新版本的 tlcd 保存，请升级后再打开"
            ),
            Self::Export(detail) => {
                tr!(language, "the file could not be written ({detail})", "无法生成文件（{detail}）")
            }
        }
    }
}
