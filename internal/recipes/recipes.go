// Package recipes holds example wakes for trades that wait on weather, and
// warnings of weather that does harm.
package recipes

import (
	"cmp"
	"strings"
)

// Caution goes wherever a recipe is shown.
const Caution = "Recipes are illustrations, not safety limits. Take thresholds from your own equipment, permits and procedures."

// Recipe is an example wake, lacking only a site. Its JSON names, past name,
// purpose and imperial_rules, are those of a wake's fields.
type Recipe struct {
	Name           string   `json:"name"`
	Purpose        string   `json:"purpose"`
	Rules          []string `json:"rules"`          // in metric units
	ImperialRules  []string `json:"imperial_rules"` // the same limits, in round figures of their own
	ForHours       int      `json:"for_hours"`
	WithinHours    int      `json:"within_hours"`
	LeadHours      int      `json:"lead_hours"`
	MinNoticeHours int      `json:"min_notice_hours,omitempty"`
	Confirmations  int      `json:"confirmations,omitempty"`
	Confidence     float64  `json:"confidence,omitempty"`
	Watch          bool     `json:"watch,omitempty"`
	Repeat         bool     `json:"repeat,omitempty"`
	Hazard         bool     `json:"hazard,omitempty"`
}

// Rules that many recipes share. Where a rule differs in imperial units, that
// form follows a bar.
const (
	// These read the condition, which every source has.
	noDanger      = "condition not_in ANY_THUNDER,ANY_ICE,HEAVY_RAIN,HEAVY_SNOW,BLOWING_SNOW"
	noDangerOrFog = noDanger + ",FOG"

	// Official warnings cannot be had everywhere.
	noWarning = "warning < SEVERE missing ok"

	// unlikelyThunder is for a crew that cannot leave quickly.
	unlikelyThunder = "thunderstorm_probability_pct < 10 missing ok"

	noStrongWind = "wind_speed_kmh < 40 | wind_speed_mph < 25"
	dry          = "precip_mm <= 0 | precip_in <= 0"
)

// All returns the recipes: those for work, one for watering, and then the warnings.
func All() []Recipe {
	var all []Recipe
	for _, r := range work() {
		r.Rules, r.Watch, r.Confidence = append(r.Rules, noWarning), true, 0.8
		all = append(all, r)
	}
	all = append(all, Recipe{
		Name:    "Irrigation skip",
		Purpose: "Word, shortly before the dawn watering, that enough rain is due within a day.",
		Rules: []string{
			"local_time in 05:00..06:00",
			"sum precip_mm >= 3 during start..start+24h | sum precip_in >= 0.125 during start..start+24h",
		},
		ForHours: 1, WithinHours: 168, LeadHours: 2, Repeat: true,
	})
	const season = 180 * 24
	for _, r := range warnings() {
		r.Hazard, r.WithinHours, r.LeadHours = true, season, 24
		all = append(all, r)
	}
	for i := range all {
		r := &all[i]
		for j, both := range r.Rules {
			metric, imperial, _ := strings.Cut(both, " | ")
			r.Rules[j], r.ImperialRules = metric, append(r.ImperialRules, cmp.Or(imperial, metric))
		}
	}
	return all
}

func work() []Recipe {
	return []Recipe{{
		Name:    "Crane lift",
		Purpose: "Three daylight hours of light wind, at the ground and at the hook, with half a day to call the crew.",
		Rules: []string{
			"wind_gust_kmh <= 32 | wind_gust_mph <= 20",
			"wind_speed_80m_kmh <= 32 | wind_speed_80m_mph <= 20",
			"visibility_km >= 0.8 | visibility_mi >= 0.5",
			"sun_elevation_deg > 0",
			noDangerOrFog,
		},
		ForHours: 3, WithinHours: 72, LeadHours: 36, MinNoticeHours: 12, Confirmations: 2,
	}, {
		Name:    "Concrete pour",
		Purpose: "A weekday pour that stays dry while it sets and mild for two days after.",
		Rules: []string{
			"temperature_c >= 4.5 during start..end+48h | temperature_f >= 40 during start..end+48h",
			"temperature_c < 32 | temperature_f < 90",
			"precip_mm <= 0 during start..end+6h | precip_in <= 0 during start..end+6h",
			"weekday not_in SAT,SUN",
			noStrongWind,
			noDanger,
		},
		ForHours: 4, WithinHours: 120, LeadHours: 48, MinNoticeHours: 24,
	}, {
		Name:    "Crop spraying",
		Purpose: "A steady breeze that is not from the north, air in which droplets last, and time to dry on the leaf.",
		Rules: []string{
			"wind_speed_kmh in 5..13 | wind_speed_mph in 3..8",
			"wind_gust_kmh <= 29 missing ok | wind_gust_mph <= 18 missing ok",
			"delta_t_c in 2..8 | delta_t_f in 3.5..14.5",
			"temperature_c <= 28 | temperature_f <= 82",
			"wind_direction_deg not_in 315..45",
			"sun_elevation_deg > 10",
			"precip_mm <= 0 during start..end+4h | precip_in <= 0 during start..end+4h",
			noDangerOrFog,
		},
		ForHours: 3, WithinHours: 96, LeadHours: 12,
	}, {
		Name:    "Hay making",
		Purpose: "A morning cut, then 72 hours with next to no rain and with dry afternoons.",
		Rules: []string{
			"sum precip_mm < 1.3 | sum precip_in < 0.05",
			"relative_humidity_pct <= 60 or local_time not_in 12:00..17:00",
			"local_time in 09:00..12:00 during start..start+1h",
			noStrongWind,
			noDanger,
		},
		ForHours: 72, WithinHours: 168, LeadHours: 24, Confirmations: 2,
	}, {
		Name:    "Exterior coating",
		Purpose: "A wall that has had time to dry, and paint that meets no rain, dew or chill while it cures.",
		Rules: []string{
			"relative_humidity_pct < 85",
			"dew_spread_c >= 3 during start..end+4h | dew_spread_f >= 5 during start..end+4h",
			"temperature_c >= 10 during start..end+24h | temperature_f >= 50 during start..end+24h",
			"precip_mm <= 0 during start-6h..end+6h | precip_in <= 0 during start-6h..end+6h",
			noStrongWind,
			noDangerOrFog,
		},
		ForHours: 5, WithinHours: 120, LeadHours: 24,
	}, {
		Name:    "Asphalt paving",
		Purpose: "Six mild hours on a dry road while it is closed for the night. Set not_before to the day that the permit begins.",
		Rules: []string{
			"temperature_c >= 7 | temperature_f >= 45",
			"precip_mm <= 0 during start-3h..end | precip_in <= 0 during start-3h..end",
			"local_time in 21:00..05:00",
			noStrongWind,
			noDangerOrFog,
		},
		ForHours: 6, WithinHours: 120, LeadHours: 36,
	}, {
		Name:    "Roofing",
		Purpose: "One calm working day, and no rain until well after the roof is covered again.",
		Rules: []string{
			"wind_speed_kmh < 27 | wind_speed_mph < 17",
			"wind_gust_kmh < 37 | wind_gust_mph < 23",
			"sum precip_mm <= 0 during start..end+12h | sum precip_in <= 0 during start..end+12h",
			"temperature_c > 4 | temperature_f > 39",
			"local_time in 07:00..18:00",
			unlikelyThunder,
			noDangerOrFog,
		},
		ForHours: 8, WithinHours: 120, LeadHours: 36,
	}, {
		Name:    "Drone survey",
		Purpose: "A clear view, too little cloud to form a ceiling, short shadows and little wind aloft.",
		Rules: []string{
			"visibility_km >= 5 | visibility_mi >= 3",
			"cloud_cover_pct <= 50",
			"sun_elevation_deg >= 15",
			"wind_speed_120m_kmh < 30 | wind_speed_120m_mph < 19",
			"wind_gust_kmh < 40 | wind_gust_mph < 25",
			dry,
			noDangerOrFog,
		},
		ForHours: 2, WithinHours: 72, LeadHours: 18,
	}, {
		Name:    "Crew transfer",
		Purpose: "A shift offshore, with a low sea for the trips out and back as well.",
		Rules: []string{
			"wave_height_m <= 1.5 during start-2h..end+2h | wave_height_ft <= 5 during start-2h..end+2h",
			"wind_speed_kt <= 27",
			"wind_gust_kt <= 37",
			"visibility_km >= 1 | visibility_mi >= 0.6",
			unlikelyThunder,
			noDangerOrFog,
		},
		ForHours: 8, WithinHours: 96, LeadHours: 24, Confirmations: 2,
	}, {
		Name:    "Astrophotography",
		Purpose: "Every night this week with three hours of true dark, little moon or cloud, and no dew on the lens.",
		Rules: []string{
			"sun_elevation_deg <= -18",
			"moon_elevation_deg < 0 or moon_illumination_pct < 20",
			"cloud_cover_pct < 15",
			"dew_spread_c > 2 | dew_spread_f > 3.5",
			noStrongWind,
			noDangerOrFog,
		},
		ForHours: 3, WithinHours: 168, LeadHours: 10, Repeat: true,
	}, {
		Name:    "Prescribed burn",
		Purpose: "Dry hours of moderate humidity, air that carries smoke upward, and a wind that stays between south and west afterwards.",
		Rules: []string{
			"relative_humidity_pct in 30..50",
			"wind_speed_kmh in 3..24 | wind_speed_mph in 2..15",
			"wind_gust_kmh < 40 | wind_gust_mph < 25",
			"mixing_height_m >= 520 | mixing_height_ft >= 1700",
			"wind_direction_deg in 180..270 during start..end+12h",
			dry,
			unlikelyThunder,
			noDangerOrFog,
		},
		ForHours: 5, WithinHours: 120, LeadHours: 48, MinNoticeHours: 24,
	}}
}

func warnings() []Recipe {
	return []Recipe{{
		Name:     "Frost warning",
		Purpose:  "Notice of each cold spell.",
		Rules:    []string{"temperature_c <= 2 or wet_bulb_c <= 0 | temperature_f <= 36 or wet_bulb_f <= 32"},
		ForHours: 1,
	}, {
		Name:     "Heat warning",
		Purpose:  "Notice of each spell of heat in working hours.",
		Rules:    []string{"feels_like_c >= 32 or wbgt_c >= 28 | feels_like_f >= 90 or wbgt_f >= 82", "local_time in 06:00..18:00"},
		ForHours: 1,
	}, {
		Name:     "Gale warning",
		Purpose:  "Notice of each gale, or of gusts that break branches.",
		Rules:    []string{"wind_gust_kmh >= 75 or wind_speed_kmh >= 62 | wind_gust_mph >= 47 or wind_speed_mph >= 39"},
		ForHours: 1,
	}, {
		Name:     "Heavy rain warning",
		Purpose:  "Notice of a very wet half day, or of a downpour.",
		Rules:    []string{"sum precip_mm >= 25 or max precip_mm >= 10 | sum precip_in >= 1 or max precip_in >= 0.4"},
		ForHours: 12,
	}, {
		Name:     "Snow warning",
		Purpose:  "Notice of enough snow in half a day to need clearing.",
		Rules:    []string{"sum snow_cm >= 5 | sum snow_in >= 2"},
		ForHours: 12,
	}, {
		Name:     "Ice warning",
		Purpose:  "Notice of freezing rain or sleet.",
		Rules:    []string{"condition in ANY_ICE"},
		ForHours: 1,
	}}
}
