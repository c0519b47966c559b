// Package recipes holds example wakes for thirteen trades that wait on weather.
package recipes

// Caution goes wherever a recipe is shown.
const Caution = "Recipes are illustrations, not safety limits. Take thresholds from your own equipment, permits and procedures."

// Recipe is an example wake, lacking only a site. Its JSON names, past name
// and purpose, are those of a wake's fields.
type Recipe struct {
	Name           string   `json:"name"`
	Purpose        string   `json:"purpose"`
	Rules          []string `json:"rules"`
	ForHours       int      `json:"for_hours"`
	WithinHours    int      `json:"within_hours"`
	LeadHours      int      `json:"lead_hours"`
	MinNoticeHours int      `json:"min_notice_hours,omitempty"`
	Confirmations  int      `json:"confirmations,omitempty"`
	Timezone       string   `json:"timezone,omitempty"`
	Watch          bool     `json:"watch,omitempty"`
	Repeat         bool     `json:"repeat,omitempty"`
}

const (
	// noThunder reads the condition, which every source has. Google's snowstorms
	// are those that may bring thunder.
	noThunder = "condition not_in THUNDERSTORM,THUNDERSHOWER,LIGHT_THUNDERSTORM_RAIN,SCATTERED_THUNDERSTORMS,HEAVY_THUNDERSTORM,SNOWSTORM,HEAVY_SNOW_STORM"

	// unlikelyThunder adds to noThunder for a crew that cannot leave quickly.
	unlikelyThunder = "thunderstorm_probability_pct < 10 missing ok"
)

// All returns the recipes. Frost and heat, the two warnings that a grower
// wants, are a wake each.
func All() []Recipe {
	return []Recipe{{
		Name:    "Crane lift",
		Purpose: "Three daylight hours of light wind, at the ground and at the hook, with half a day to call the crew.",
		Rules: []string{
			"wind_gust_mph <= 20",
			"wind_speed_80m_kmh <= 32",
			noThunder,
			"sun_elevation_deg > 0",
		},
		ForHours: 3, WithinHours: 72, LeadHours: 36, MinNoticeHours: 12, Confirmations: 2, Watch: true,
	}, {
		Name:    "Concrete pour",
		Purpose: "A weekday pour that stays dry while it sets and mild for two days after.",
		Rules: []string{
			"temperature_f >= 40 during start..end+48h",
			"temperature_f < 90",
			"precip_mm <= 0 during start..end+6h",
			"weekday not_in SAT,SUN",
			noThunder,
		},
		ForHours: 4, WithinHours: 120, LeadHours: 48, MinNoticeHours: 24, Watch: true,
	}, {
		Name:    "Crop spraying",
		Purpose: "A steady breeze that is not from the north, air in which droplets last, and time to dry on the leaf.",
		Rules: []string{
			"wind_speed_mph in 3..8",
			"delta_t_c in 2..8",
			"temperature_c <= 28",
			"wind_direction_deg not_in 315..45",
			"sun_elevation_deg > 10",
			"precip_mm <= 0 during start..end+4h",
			noThunder,
		},
		ForHours: 3, WithinHours: 96, LeadHours: 12,
	}, {
		Name:    "Hay making",
		Purpose: "A morning cut, then 72 hours with next to no rain and with dry afternoons.",
		Rules: []string{
			"sum precip_in < 0.05",
			"relative_humidity_pct <= 60 or local_time not_in 12:00..17:00",
			"local_time in 09:00..12:00 during start..start+1h",
			noThunder,
		},
		ForHours: 72, WithinHours: 168, LeadHours: 24, Confirmations: 2,
	}, {
		Name:    "Exterior coating",
		Purpose: "A wall that has had time to dry, and paint that meets no rain, dew or chill while it cures.",
		Rules: []string{
			"relative_humidity_pct < 85",
			"dew_spread_c >= 3 during start..end+4h",
			"temperature_f >= 50 during start..end+24h",
			"precip_mm <= 0 during start-6h..end+6h",
			noThunder,
		},
		ForHours: 5, WithinHours: 120, LeadHours: 24,
	}, {
		Name:    "Asphalt paving",
		Purpose: "Six mild hours on a dry road while it is closed for the night. Set not_before to the day that the permit begins.",
		Rules: []string{
			"temperature_f >= 45",
			"precip_mm <= 0 during start-3h..end",
			"local_time in 21:00..05:00",
			noThunder,
		},
		ForHours: 6, WithinHours: 120, LeadHours: 36, Timezone: "America/New_York",
	}, {
		Name:    "Roofing",
		Purpose: "One calm working day, and no rain until well after the roof is covered again.",
		Rules: []string{
			"wind_speed_mph < 17",
			"wind_gust_mph < 23",
			"sum precip_mm <= 0 during start..end+12h",
			"temperature_c > 4",
			"local_time in 07:00..18:00",
			noThunder,
			unlikelyThunder,
		},
		ForHours: 8, WithinHours: 120, LeadHours: 36, Watch: true,
	}, {
		Name:    "Drone survey",
		Purpose: "Two dry hours with a clear view, too little cloud to form a ceiling, short shadows and little wind aloft.",
		Rules: []string{
			"visibility_mi >= 3",
			"cloud_cover_pct <= 50",
			"sun_elevation_deg >= 15",
			"wind_speed_120m_kmh < 30",
			"precip_mm <= 0",
			noThunder,
		},
		ForHours: 2, WithinHours: 72, LeadHours: 18,
	}, {
		Name:    "Crew transfer",
		Purpose: "A shift offshore, with a low sea for the trips out and back as well.",
		Rules: []string{
			"wave_height_m <= 1.5 during start-2h..end+2h",
			"wind_speed_kt <= 27",
			"visibility_km >= 1",
			noThunder,
			unlikelyThunder,
		},
		ForHours: 8, WithinHours: 96, LeadHours: 24, Confirmations: 2, Watch: true,
	}, {
		Name:    "Astrophotography",
		Purpose: "Every night this week with three hours of true dark, little moon or cloud, and no dew on the lens.",
		Rules: []string{
			"sun_elevation_deg <= -18",
			"moon_elevation_deg < 0 or moon_illumination_pct < 20",
			"cloud_cover_pct < 15",
			"dew_spread_c > 2",
			noThunder,
		},
		ForHours: 3, WithinHours: 168, LeadHours: 10, Repeat: true,
	}, {
		Name:    "Prescribed burn",
		Purpose: "Dry hours of moderate humidity, air that carries smoke upward, and a wind that stays between south and west afterwards.",
		Rules: []string{
			"relative_humidity_pct in 30..50",
			"wind_speed_mph in 2..15",
			"mixing_height_m >= 520",
			"wind_direction_deg in 180..270 during start..end+12h",
			"precip_mm <= 0",
			noThunder,
			unlikelyThunder,
		},
		ForHours: 5, WithinHours: 120, LeadHours: 48, MinNoticeHours: 24, Watch: true,
	}, {
		Name:     "Frost warning",
		Purpose:  "Notice of each cold spell. Here a wake that expires unmet is the good news.",
		Rules:    []string{"wet_bulb_c <= 0 or temperature_c <= 2"},
		ForHours: 1, WithinHours: 168, LeadHours: 18, Repeat: true,
	}, {
		Name:    "Heat warning",
		Purpose: "Notice of each spell of heat in working hours.",
		Rules: []string{
			"feels_like_f >= 90 or wbgt_c >= 28",
			"local_time in 06:00..18:00",
		},
		ForHours: 1, WithinHours: 168, LeadHours: 18, Repeat: true,
	}, {
		Name:    "Irrigation skip",
		Purpose: "Word, shortly before the dawn watering, that enough rain is due within a day.",
		Rules: []string{
			"local_time in 05:00..06:00",
			"sum precip_in >= 0.125 during start..start+24h",
		},
		ForHours: 1, WithinHours: 168, LeadHours: 2, Repeat: true,
	}}
}
