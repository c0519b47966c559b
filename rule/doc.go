// Package rule states conditions on the weather, finds the hours of a forecast
// that meet them, and explains why there are none. It does no I/O and reads no
// clock.
//
// A rule is a line of text in this grammar:
//
//	rule  = test {"or" test} [count] ["during" span] ["missing" ("ok" | "fail")]
//	test  = value ("<" | "<=" | ">" | ">=") (NUMBER | DATE | SEVERITY)
//	      | value ("in" | "not_in") item {"," item}
//	value = ["sum" | "mean" | "min" | "max" | "change"] METRIC
//	      | "degree_days" METRIC ("above" | "below") NUMBER
//	count = ("at_least" | "at_most") N ("h" | "d")
//	item  = NAME | NUMBER ".." NUMBER | HH:MM ".." HH:MM | DATE [".." DATE]
//	span  = (point | DATE ["T" HH:MM]) ".." point
//	point = ("start" | "end") [("+" | "-") N ("h" | "d")]
//
// For example:
//
//	wind_gust_mph <= 20
//	sum precip_mm < 1 during start-6h..end+24h
//	us_aqi > 100 at_least 3d
//	moon_elevation_deg < 0 or moon_illumination_pct < 20
//	date not_in 2027-01-01,2027-03-26..2027-03-29
//
// Some other ways to write a test are read too, such as "weekday in MON..FRI",
// "local_time in 7..17", "precip_mm == 0" and "wind_direction_deg in N,NW".
//
// [ParseSet] reads the rules, [NewSeries] wraps a forecast, and [Set.Find]
// returns the first [Window]: consecutive forecast hours for which every rule
// holds. [Set.Explain] tells which hours came closest, and [Set.Held] judges a
// window on many [Draws] at once. A [Planner] fits a [Job] of several steps.
//
// A missing value is never taken for zero: it fails its hour, unless the rule
// says "missing ok". An hour beyond the forecast's end never passes.
//
// A [Rule], a [Set] and a [Series] are immutable and safe for concurrent use.
package rule
