// Package lookup answers questions about the weather: where a place is, what it
// is like there now, by the hour, by the day and in the past, its warnings and
// its air quality.
//
// A [Service] picks a source, moves on to the next when one fails, caches
// answers and spends the client's lookup budget, never the one that wakes are
// checked on. Values are metric, and what is unknown stays unknown.
package lookup

// MaxDays is the most days of forecast that can be asked for.
const MaxDays = 16
