package units

// TraceMM is the amount that stands for a trace of precipitation, which is too
// little to measure but is not dry.
const TraceMM = 0.05
