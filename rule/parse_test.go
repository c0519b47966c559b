package rule_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/weatherwake/weatherwake/rule"
)

var canonical = map[string]string{
	"wind_gust_kmh &lt; 30":                                       "wind_gust_kmh < 30",
	"wind_gust_kmh &amp;gt;= 30":                                  "wind_gust_kmh >= 30",
	"wind_gust_kmh&nbsp;&le; 30":                                  "wind_gust_kmh <= 30",
	"wind_gust_kmh &#60; 30":                                      "wind_gust_kmh < 30",
	`wind_gust_kmh \u003c= 30`:                                    "wind_gust_kmh <= 30",
	"weekday in MON..FRI":                                         "weekday in MON,TUE,WED,THU,FRI",
	"weekday not in Friday–mon":                                   "weekday not_in FRI,SAT,SUN,MON",
	"local_time in 7..17":                                         "local_time in 07:00..17:00",
	"local_time in 22-6":                                          "local_time in 22:00..06:00",
	"local_time in 7:30am - 12 PM":                                "local_time in 07:30..12:00",
	"local_time in 9..5pm":                                        "local_time in 09:00..17:00",
	"precip_mm == 0":                                              "precip_mm <= 0",
	"sum snow_in != 0":                                            "sum snow_in > 0",
	"temperature_c = 0":                                           "temperature_c in 0..0",
	"warning == none":                                             "warning in NONE",
	"wind_direction_deg in N,NW":                                  "wind_direction_deg in 337.5..22.5,292.5..337.5",
	"wind_direction_deg in west..NNE":                             "wind_direction_deg in 270..22.5",
	"wind_direction_deg not_in NE..N":                             "wind_direction_deg not_in 45..360",
	"wind_direction_deg in S..W, N..N":                            "wind_direction_deg in 180..270,337.5..22.5",
	"warning<severe":                                              "warning < SEVERE",
	"condition != any_thunder":                                    "condition not_in ANY_THUNDER",
	"MEAN temperature_f>=50 during start..end+3d":                 "mean temperature_f >= 50 during start..end+72h",
	"min wet_bulb_c>0 or max uv_index in 1..3":                    "min wet_bulb_c > 0 or max uv_index in 1..3",
	"change precip_mm == 0":                                       "change precip_mm in 0..0",
	"us_aqi>100 at least 3 days missing ok":                       "us_aqi > 100 at_least 3d missing ok",
	"snow_cm > 0 or condition in FOG at_most 0 hours":             "snow_cm > 0 or condition in FOG at_most 0h",
	"degree_days temperature_c below -2<9 during 2027-4-1..start": "degree_days temperature_c below -2 < 9 during 2027-04-01..start",
	"date not_in 2027-1-1, 2027/03/26..2027-03-29":                "date not_in 2027-01-01,2027-03-26..2027-03-29",
	"date >= 2199-12-31":                                          "date >= 2199-12-31",
	"precip_mm < 1 during start..end+2d":                          "precip_mm < 1 during start..end+48h",
	"sum precip_mm >= 25 during 2026-12-21 00:00..start":          "sum precip_mm >= 25 during 2026-12-21..start",
	"snow_cm <= 0 during 2026-12-21t6:30..end":                    "snow_cm <= 0 during 2026-12-21T06:30..end",
	"wind_gust_kmh<30":                                            "wind_gust_kmh < 30",
	"  Wind_Gust_MPH\u00a0≤ +20.50 \r\n":                          "wind_gust_mph <= 20.5",
	"temperature_c≥−5":                                            "temperature_c >= -5",
	"temperature_c > -0.0 MISSING FAIL":                           "temperature_c > 0",
	"precip_in < .05 during start+0h..end-0h":                     "precip_in < 0.05",
	"ceiling_ft >= 1e3 missing ok":                                "ceiling_ft >= 1000 missing ok",
	"temperature_c in -10..-2 , 0.5 .. 4":                         "temperature_c in -10..-2,0.5..4",
	"uv_index in 1..2,5..7":                                       "uv_index in 1..2,5..7",
	"condition not in rain, Fog,RAIN":                             "condition not_in RAIN,FOG",
	"precip_type in precipitation_type_hail":                      "precip_type in HAIL",
	"weekday in saturday,sun":                                     "weekday in SAT,SUN",
	"local_time in 7:05..24:00":                                   "local_time in 07:05..24:00",
	"SUM snow_in>2 DURING start - 6 h..END+12H":                   "sum snow_in > 2 during start-6h..end+12h",
	"wbgt_c>=28 OR sum et0_mm>1 during end-1h..end":               "wbgt_c >= 28 or sum et0_mm > 1 during end-1h..end",
	"precip_mm <= 0 during start-384h..end+384h":                  "precip_mm <= 0 during start-384h..end+384h",
}

func TestParseGivesOneCanonicalForm(t *testing.T) {
	for text, want := range canonical {
		if r, err := rule.Parse(text); err != nil || r.String() != want {
			t.Errorf("Parse(%q) = %q, %v; want %q", text, r, err, want)
		}
	}
}

var refusals = []struct {
	text     string
	position int
	says     string
}{
	{"", 1, "expected a metric, such as wind_gust_kmh, found the end of the rule"},
	{"wind_gusts_kmh < 30", 1, "did you mean wind_gust_kmh?"},
	{"wind_gust_mhp < 30", 1, "did you mean wind_gust_mph?"},
	{"wind_speed_knots < 30", 1, "did you mean wind_speed_kt?"},
	{"gusts < 30", 1, "did you mean wind_gust_kmh?"},
	{"temperature > 5", 1, "did you mean temperature_c?"},
	{"temp_f > 5", 1, "did you mean temperature_f?"},
	{"humidity < 80", 1, "did you mean relative_humidity_pct?"},
	{"condition in RAIN..SNOW", 18, "list names with commas"},
	{"local_time in 8.5..17", 15, "HH:MM"},
	{"local_time in 9..5", 15, "24-hour clock"},
	{"local_time in 1-5pm", 15, "24-hour clock"},
	{"local_time in 13pm..5pm", 15, "HH:MM"},
	{"local_time == 8", 12, "local_time in 08:00..17:00"},
	{"sum precip_mm == 3", 15, "expected <, <=, > or >="},
	{"wind_direction_deg in N,UP", 25, "a point of the compass"},
	{"date in 2027-02-30", 9, "YYYY-MM-DD"},
	{"date in 01/02/2027", 9, `YYYY-MM-DD, from 1970 to 2199, found "01/02/2027"`},
	{"date in 2027-03-02..2027-03-01", 21, "earlier date first"},
	{"precip_mm < 1 during start..2027-03-01", 29, "only the beginning"},
	{"precip_mm < 1 during start-17d..end", 28, "at most 16 days"},
	{"zzzzzzzz < 1", 1, "the choices are wind_gust_kmh, wind_speed_kmh"},
	{"wind_gust_kmh", 14, `expected <, <=, >, >=, "in" or "not_in"`},
	{"precip_mm =< 0", 11, `found "=<"`},
	{"precip_mm ≤ x", 13, "expected a number"},
	{"precip_mm < NaN", 13, "expected a number"},
	{"precip_mm < Inf", 13, "expected a number"},
	{"precip_mm < 1:30", 13, "expected a number"},
	{"precip_mm < 1e999", 13, "from -1000000 to 1000000"},
	{"precip_mm < 0,5", 14, "decimals with a point"},
	{"precip_mm in 0,5..1", 15, "decimals with a point"},
	{"precip_mm in 0..1,5", 20, "decimals with a point"},
	{"precip_mm in 0...5", 15, `found "..."`},
	{"precip_mm in 2..1", 17, "lower end first"},
	{"precip_mm < 1 mm", 15, "the unit is the end of the metric's name"},
	{"precip_mm < 1 and uv_index < 3", 15, "a rule of its own"},
	{"precip_mm < 1 missing", 22, `"ok" or "fail"`},
	{"precip_mm < 1 missing ok during start..end", 26, "the order is"},
	{"sum temperature_c > 1", 5, "precip_mm, snow_cm, et0_mm"},
	{"sum precip_mm in 1..2", 15, "expected <, <=, > or >="},
	{"mean wind_direction_deg < 90", 6, "a metric that mean can take: wind_gust_kmh"},
	{"degree_days precip_mm above 1 > 2", 13, "temperature_c, feels_like_c"},
	{"degree_days temperature_c > 250", 27, `"above" or "below"`},
	{"sum precip_mm > 1 at_least 2h", 19, "only tests of single hours"},
	{"uv_index > 1 at_least 0h", 23, "from 1 to"},
	{"uv_index > 1 at_least 3", 24, `"h" or "d"`},
	{"uv_index > 1 during start..end at_least 3h", 32, "the order is"},
	{"warning < 3", 11, "a name for warning"},
	{"precip_type not_in ANY_THUNDER", 20, "a name for precip_type"},
	{"condition < 3", 11, "condition in CLEAR"},
	{"condition in RAINY", 14, "did you mean RAIN?"},
	{"condition in", 13, "the choices are CLEAR, "},
	{"local_time > 08:00", 12, "local_time in 08:00..17:00"},
	{"local_time in 24:00..06:00", 15, "to 23:59"},
	{"local_time in 08:00..17:60", 22, "to 24:00"},
	{"local_time in 08:00..08:00", 22, "00:00..24:00"},
	{"wind_direction_deg in -45..45", 23, "from 0 to 360"},
	{"wind_direction_deg in 315..405", 28, "from 0 to 360"},
	{"precip_mm < 1 during now..end", 22, `"start" or "end"`},
	{"precip_mm < 1 during start..end+6", 34, `"h"`},
	{"precip_mm < 1 during start..end+1.5h", 33, "whole number of hours"},
	{"precip_mm < 1 during start..end+385h", 33, "at most 384"},
	{"precip_mm < 1 during start-99999999999999999999h..end", 28, "at most 384"},
	{"precip_mm < 1 during start..start", 29, "start..start+1h"},
	{"precip_mm < 1 during end..start", 27, "later than end"},
	{"precip_mm < 1\x00\xff", 14, `found "\x00"`},
	{"precip_mm < 1" + strings.Repeat(" ", 500), 0, "at most 512 bytes, found 513 bytes"},
	{"uv_index<1" + strings.Repeat(" or uv_index<1", 35), 0, "in canonical form"},
}

func TestParseSaysWhereAndWhy(t *testing.T) {
	for _, c := range refusals {
		_, err := rule.Parse(c.text)
		if e, ok := errors.AsType[*rule.SyntaxError](err); !ok || e.Position != c.position || !strings.Contains(e.Error(), c.says) {
			t.Errorf("Parse(%q): %v; want position %d and %q", c.text, err, c.position, c.says)
		}
	}
}

func TestASuggestedMetricIsTheSameQuantityInTheUnitWritten(t *testing.T) {
	for text, want := range map[string]string{
		"wind_gust < 20 mph": "wind_gust_mph", "wind_gust_kmh < 20 mph": "wind_gust_mph", "gusts in 5..9 m/s": "wind_gust_ms",
		"temperature > 40°F": "temperature_f", "air_temperature_c > 4": "temperature_c", "tempreature_f > 4": "temperature_f",
		"rain < 0.1 in": "precip_in", "precip_pct < 10": "precip_probability_pct", "dewpoint_f < 50": "dew_point_f",
		"soil_temp_f > 50": "soil_temperature_f", "lightning_km > 15": "lightning_distance_km", "uv < 3": "uv_index",
		"water_temperature_c > 15": "", "sea_temp_c > 15": "", "tide_height_m < 1": "", "ice_depth_cm > 5": "",
		"wind_speed_100m_kmh < 30": "", "wave_direction_deg < 30": "", "cloud_base_m > 300": "", "wind_chill_c > 0": "",
		"soil_moisture_pct < 30": "", "height_m < 1": "", "visibility_m > 800": "", "precip_cm < 1": "", "wind_gust < 6 bft": "",
	} {
		_, err := rule.ParseSetWith([]string{text}, []rule.Info{lightning})
		if e, ok := errors.AsType[*rule.SyntaxError](err); !ok || e.Nearest != want || (want == "" && e.Hint == "") {
			t.Errorf("%s: %v; want the suggestion %q", text, err, want)
		}
	}
}

func TestParseSetNamesTheRuleOrTheLimit(t *testing.T) {
	most := slices.Repeat([]string{"uv_index < 3"}, rule.MaxRules)
	parse(t, most...)
	for says, rules := range map[string][]string{
		"at least one rule":                  nil,
		"at most 32 rules, found 33":         append(most, "uv_index < 3"),
		`rule 2 ("uv_index <"): position 11`: {"uv_index < 3", "uv_index <"},
		"at most 512 bytes":                  {strings.Repeat("x", 1<<20)},
	} {
		if _, err := rule.ParseSet(rules); err == nil || !strings.Contains(err.Error(), says) || len(err.Error()) > 300 {
			t.Errorf("got %.400v, want a short error with %q", err, says)
		}
	}
}

func FuzzParse(f *testing.F) {
	for text := range canonical {
		f.Add(text)
	}
	for _, c := range refusals {
		f.Add(c.text)
	}
	values := columns{}
	for m := range rule.AllMetrics.All() {
		values[m] = []float64{0, 1, 1, -1000, 2, 8, 0, 0}
	}
	x := series(values)
	f.Fuzz(func(t *testing.T, text string) {
		r, err := rule.Parse(text)
		if err != nil {
			if e, ok := errors.AsType[*rule.SyntaxError](err); !ok || e.Position > len(text)+1 {
				t.Fatalf("error %#v", err)
			}
			return
		}
		set, q := parse(t, r.String()), rule.Search{ForHours: 2}
		if again := set.Rules()[0]; !again.Equal(r) {
			t.Fatalf("%q parses to %q", r, again)
		}
		w, found := set.Find(x, q)
		if err := set.Contradiction(q.ForHours); found && (err != nil || set.Judge(x, w.Start, q.ForHours) != rule.Holds) {
			t.Fatalf("found %v, which does not hold (%v)", w, err)
		}
		if miss, ok := set.Explain(x, q); ok && (found || len(miss.Failures) != 1) {
			t.Fatalf("found is %t, and yet %+v", found, miss)
		}
		if n := len(r.Trace(x, at(0), at(9), q.ForHours).Points); n != 8 {
			t.Fatalf("traced %d hours of 8", n)
		}
	})
}
