package rule_test

import (
	"strconv"
	"strings"
	"testing"
)

func TestContradiction(t *testing.T) {
	for _, c := range []struct {
		forHours int
		rules    string
		refused  bool
	}{
		{1, "temperature_c > 30; temperature_f < 50", true},
		{1, "temperature_c > 10; temperature_f <= 50", true},
		{1, "temperature_c >= 10; temperature_f <= 50", false},
		{1, "temperature_c > 30 missing ok; temperature_f < 50", true},
		{1, "temperature_c > 30 missing ok; temperature_f < 50 missing ok", false},
		{1, "temperature_c > 30; temperature_f < 50 or uv_index > 1", false},
		{1, "temperature_c > 30 or temperature_c < 0; temperature_c in 5..25", true},
		{3, "temperature_c > 30; temperature_f < 50 during end..end+6h", false},
		{3, "temperature_c > 30; temperature_f < 50 during start+2h..end+6h", true},
		{1, "wind_direction_deg in 315..45; wind_direction_deg in 90..270", true},
		{1, "wind_direction_deg in 315..360; wind_direction_deg in 0..45", false},
		{1, "condition in RAIN,SNOW; condition not_in SNOW,RAIN,FOG", true},
		{1, "local_time in 22:00..06:00; local_time in 06:00..22:00", true},
		{1, "relative_humidity_pct > 100", true},
		{1, "relative_humidity_pct >= 100", false},
		{1, "relative_humidity_pct > 100 missing ok", false},
		{1, "precip_mm < 0", true},
		{1, "sum precip_mm < 0 missing ok", true},
		{9, "sum precip_mm > 600", false},
		{1, "wind_direction_deg not_in 0..360", true},
		{1, "local_time not_in 00:00..24:00", true},
		{1, "weekday not_in MON,TUE,WED,THU,FRI,SAT,SUN", true},
		{3, "precip_mm <= 0; sum precip_in > 0", true},
		{3, "precip_mm <= 0; sum precip_in > 0 during start-1h..end", false},
		{3, "precip_mm <= 1; sum precip_mm >= 3", false},
		{3, "precip_mm >= 1; sum precip_mm < 3", true},
		{3, "precip_mm >= 1 missing ok; sum precip_mm < 3 missing ok", false},
		{3, "sum precip_mm > 5; sum precip_mm < 1 during start..end+6h", true},
		{3, "sum precip_mm < 1; sum precip_mm > 5 during start..end+6h", false},
		{2, "precip_mm <= 0 during start+2h..end", true},
		{3, "precip_mm <= 0 during start+2h..end", false},
		{4, "local_time in 09:00..12:00", true},
		{4, "local_time in 09:00..12:59", true},
		{4, "local_time in 09:00..13:00", false},
		{1, "local_time in 05:00..05:30", true},
		{1, "local_time in 05:30..06:30", false},
		{1, "condition in HEAVY_RAIN; condition not_in RAIN", true},
		{1, "warning < MINOR; warning != NONE", true},
		{1, "change temperature_c <= -10", true},
		{2, "change temperature_c <= -10", false},
		{6, "change temperature_c <= -10; temperature_c in 0..5", true},
		{6, "mean temperature_c > 20; temperature_f < 60", true},
		{6, "mean temperature_c > 20 during start..end+1h; temperature_f < 60", false},
		{6, "min temperature_c > 20; max temperature_c < 15", true},
		{6, "max temperature_c > 20; min temperature_c < 15", false},
		{6, "degree_days temperature_c above 10 >= 250", true},
		{2, "temperature_c > 30 at_least 3h", true},
		{6, "temperature_c > 30 at_least 3h; temperature_c < 25", true},
		{6, "temperature_c > 30 at_most 3h; temperature_c < 25", false},
		{6, "temperature_c > 30 at_least 3h; temperature_c > 30 at_most 2h", true},
		{12, "us_aqi > 100 at_least 3d", true},
		{120, "us_aqi > 100 at_least 3d", false},
		{72, "local_time in 09:00..12:00 during start..start+1h", false},
		{9, "local_time in 21:00..05:00", false}, // on the night that clocks go back
		{49, "weekday in SAT,SUN", false},
		{72, "weekday in SAT,SUN", true},
		{72, "weekday in SAT,SUN,MON", false},
	} {
		set := parse(t, strings.Split(c.rules, ";")...)
		err := set.Contradiction(c.forHours)
		if (err != nil) != c.refused {
			t.Errorf("%s for %d hours: %v", c.rules, c.forHours, err)
		}
		for _, name := range texts(set.Rules()) {
			if err != nil && !strings.Contains(err.Error(), strconv.Quote(name)) {
				t.Errorf("%v: does not name %s", err, name)
			}
		}
	}
}
