# Fits mirt's 2-parameter model or CDM's DINA, and prints the time as JSON.
# usage: Rscript peers.R mirt|dina STEM
arguments <- commandArgs(trailingOnly = TRUE)
answers <- read.csv(paste0(arguments[2], ".responses.csv"))
marks <- tapply(answers$score, answers[c("student", "item")], mean)
tags <- unclass(table(read.csv(paste0(arguments[2], ".concepts.csv"))))[colnames(marks), , drop = FALSE]

seconds <- 0
if (arguments[1] == "mirt") {
  suppressMessages(library(mirt))
  seconds <- system.time(mirt(as.data.frame(marks), 1, "2PL", verbose = FALSE))[["elapsed"]]
} else if (ncol(tags) <= 9) {
  # DINA enumerates every pattern of concepts, so it is only run when there are few.
  suppressMessages(library(CDM))
  seconds <- system.time(din(as.data.frame(marks), tags, progress = FALSE))[["elapsed"]]
}
cat(sprintf('\n{"seconds": %f}\n', seconds))
