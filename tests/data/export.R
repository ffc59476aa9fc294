# Writes the public data sets in this folder from the R packages that ship them.
# Run from this folder: Rscript export.R

save <- function(table, name, label = NULL) {
  table <- as.data.frame(table)
  if (!is.null(label)) table <- cbind(setNames(data.frame(rownames(table)), label), table)
  write.csv(table, paste0(name, ".csv"), row.names = FALSE, quote = FALSE, na = "")
}

save(USArrests, "usarrests", "State")
save(iris, "iris")
save(airquality[1:4], "airquality")
save(longley, "longley")
save(quakes, "quakes")
save(as.matrix(UScitiesD), "uscities", "City")
save(Harman74.cor$cov, "harman74", "Test")
save(ability.cov$cov, "ability", "Test")
save(HairEyeColor, "haireye")
save(MASS::Pima.tr, "pima")
save(MASS::crabs[-3], "crabs")
save(MASS::caith, "caith", "Eyes")
save(MASS::farms, "farms")
save(ca::smoke, "smoke", "Staff")
save(psych::bfi[1:25], "bfi")
save(nlme::Orthodont[c("Subject", "Sex", "age", "distance")], "orthodont")
save(ChickWeight[c("Chick", "Diet", "Time", "weight")], "chickweight")
save(robustbase::hbk[1:3], "hbk")
