// Package rule states conditions on the weather, finds the hours of a forecast
// that meet them, and explains why there are none. It does no I/O and reads no
// clock.
//
// A rule is a line of text in this grammar:
//
//	rule  = test {"or" test} ["during" span] ["missing" ("ok" | "fail")]
//	test  = ["sum"] METRIC ("<" | "<=" | ">" | ">=") NUMBER
//	      | METRIC ("in" | "not_in") item {"," item}
//	item  = NAME | NUMBER ".." NUMBER | HH:MM ".." HH:MM
//	span  = point ".." point
//	point = ("start" | "end") [("+" | "-") N "h"]
//
// For example:
//
//	wind_gust_mph <= 20
//	sum precip_mm < 1 during start-6h..end+24h
//	moon_elevation_deg < 0 or moon_illumination_pct < 20
//
// [ParseSet] reads the rules, [NewSeries] wraps a forecast, and [Set.Find]
// returns the first [Window]: consecutive forecast hours for which every rule
// holds. [Set.Explain] tells which hours came closest.
//
// A missing value is never taken for zero: it fails its hour, unless the rule
// says "missing ok". An hour beyond the forecast's end never passes.
//
// A [Rule], a [Set] and a [Series] are immutable and safe for concurrent use.
package rule
