package confidence

import (
	"math"
	"slices"

	"github.com/weatherwake/weatherwake/rule"
)

// What falls in a draw, and whether it thunders, follows from the draw's
// precipitation and temperature. These figures are cautious assumptions.
const (
	measurableMM = 0.1 // the amount that a chance of rain is about
	lightRainMM  = 2.5 // in an hour; from here it is moderate
	heavyRainMM  = 7.6
	snowCMPerMM  = 0.7

	// The chance of what a forecast's condition names, where no figure says more.
	namedChance = 0.6

	// The chance of thunder near an hour that names it, and in rain that does not.
	nearThunderChance, rainThunderChance = 0.2, 0.03
)

// severities holds the severity of each name of a category.
var severities = func() map[rule.Metric][]rule.Severity {
	all := map[rule.Metric][]rule.Severity{}
	for _, m := range []rule.Metric{rule.Condition, rule.PrecipType} {
		for _, name := range metricInfo[m].Categories {
			all[m] = append(all[m], rule.SeverityOf(name))
		}
	}
	return all
}()

// severityNames holds the plainest name for each kind of weather.
var severityNames = map[rule.Severity]string{
	rule.SeverityFog: "FOG", rule.SeverityLightRain: "LIGHT_RAIN", rule.SeverityRain: "RAIN", rule.SeverityHeavyRain: "HEAVY_RAIN",
	rule.SeveritySnow: "SNOW", rule.SeverityFreezingRain: "FREEZING_RAIN", rule.SeverityThunder: "THUNDERSTORM",
}

// named returns the severity of the forecast's name for a slot.
func (g *grid) named(m rule.Metric, slot int) rule.Severity {
	if v := g.raw(m, slot); !math.IsNaN(v) {
		return severities[m][int(v)]
	}
	return rule.SeverityDry
}

// amounts returns each draw's precipitation. Where the forecast has no amount, or
// names rain or snow beside an amount of zero, its other values tell how often it is wet.
func (p *Prediction) amounts(slot int) []float64 {
	g, mm := p.grid, slices.Clone(p.drawn(rule.Precip, slot))
	if _, measured := p.measured.Value(rule.Precip, g.start(slot)); measured {
		return mm
	}
	chance, snow := 0.0, knownOr(g.raw(rule.Snow, slot), 0)
	if math.IsNaN(mm[0]) {
		chance = knownOr(g.raw(rule.PrecipProbability, slot)/100, builtInWetShare/4)
	}
	if g.named(rule.Condition, slot) >= rule.SeverityLightRain || snow > 0 {
		chance = max(chance, namedChance)
	}
	for draw, rank := range p.ranksOf(rule.Precip, slot) {
		mm[draw] = knownOr(mm[draw], 0)
		if rankShare(int(rank)) > 1-chance {
			mm[draw] = max(mm[draw], measurableMM)
		}
	}
	return mm
}

// drawWhetherWet gives the chance of precipitation as it turns out in each draw,
// which is 0 or 100. A limit on that chance then means what its writer meant:
// that it stays dry, or that it rains.
func (p *Prediction) drawWhetherWet(slot int) []float64 {
	values := p.amounts(slot)
	for draw, mm := range values {
		values[draw] = percentIf(mm >= measurableMM)
	}
	return values
}

// drawWhetherThunder does the same for thunder, which comes in the wettest draws.
func (p *Prediction) drawWhetherThunder(slot int) []float64 {
	g, values := p.grid, p.amounts(slot)
	chance := 0.0
	for _, mm := range values {
		if mm >= measurableMM {
			chance += rainThunderChance / drawCount
		}
	}
	for at := max(0, slot-nearHours); at < min(g.slots, slot+nearHours+1); at++ {
		switch named := g.named(rule.Condition, at) == rule.SeverityThunder; {
		case named && at == slot:
			chance = max(chance, namedChance)
		case named:
			chance = max(chance, nearThunderChance)
		}
	}
	chance = max(chance, knownOr(g.raw(rule.ThunderProbability, slot)/100, 0))
	for draw, rank := range p.ranksOf(rule.Precip, slot) {
		values[draw] = percentIf(rankShare(int(rank)) > 1-chance)
	}
	return values
}

func percentIf(happens bool) float64 {
	if happens {
		return 100
	}
	return 0
}

// drawSnow gives snow in the wet draws that are cold enough.
func (p *Prediction) drawSnow(slot int) []float64 {
	const thaw = 2.5 // °C above the forecast, or above freezing, at which forecast snow is rain
	g, values, celsius := p.grid, p.amounts(slot), p.drawn(rule.Temperature, slot)
	cm, mm := g.raw(rule.Snow, slot), g.raw(rule.Precip, slot)
	perMM, coldEnough := snowCMPerMM, 0.0
	if cm > 0 {
		perMM, coldEnough = cm/mm, max(0, knownOr(g.raw(rule.Temperature, slot), 0))+thaw
	}
	for draw, rank := range p.ranksOf(rule.Precip, slot) {
		switch {
		case celsius[draw] > coldEnough:
			values[draw] = 0
		case cm > 0 && !(mm > 0): // there is no amount of water to follow
			values[draw] = max(0, cm*(1+0.8*rankScores[rank]))
		default:
			values[draw] *= perMM
		}
		values[draw] = plausible(rule.Snow, values[draw])
	}
	return values
}

// drawCategory names each draw's condition or type of precipitation. It keeps the
// forecast's own name wherever the weather is of that kind.
func (p *Prediction) drawCategory(m rule.Metric, slot int) []float64 {
	g, names := p.grid, metricInfo[m].Categories
	expected, named := g.raw(m, slot), g.named(m, slot)
	mm, celsius, thunder := p.amounts(slot), p.drawn(rule.Temperature, slot), p.drawWhetherThunder(slot)
	visibility, clouds := p.ranksOf(rule.Visibility, slot), p.ranksOf(rule.CloudCover, slot)
	values := make([]float64, drawCount)
	for draw := range values {
		kind := falling(named, mm[draw], celsius[draw])
		switch {
		case m == rule.PrecipType:
		case thunder[draw] > 0:
			kind = rule.SeverityThunder
		case kind == rule.SeverityDry && named == rule.SeverityFog && rankShare(int(visibility[draw])) < namedChance:
			kind = rule.SeverityFog
		}
		switch {
		case kind == rule.SeverityDry && m == rule.Condition:
			values[draw] = sky(expected, named, rankScores[clouds[draw]])
		case kind == named:
			values[draw] = expected
		case kind == rule.SeverityDry:
			values[draw] = float64(slices.Index(names, "NONE"))
		default:
			values[draw] = float64(slices.Index(names, severityNames[kind]))
		}
	}
	return values
}

// falling returns what falls in one draw, given what the forecast names.
func falling(named rule.Severity, mm, celsius float64) rule.Severity {
	rain := named >= rule.SeverityLightRain && named <= rule.SeverityHeavyRain
	switch {
	case mm < measurableMM:
		return rule.SeverityDry
	case named >= rule.SeveritySnow && named < rule.SeverityThunder:
		return named
	case celsius <= 0 && rain:
		return rule.SeverityFreezingRain
	case celsius <= 0:
		return rule.SeveritySnow
	case mm >= heavyRainMM:
		return rule.SeverityHeavyRain
	case rain:
		return named
	case mm >= lightRainMM:
		return rule.SeverityRain
	}
	return rule.SeverityLightRain
}

// sky returns the condition of a dry draw, whose cloud errs by some standard
// deviations. The first conditions run from CLEAR to CLOUDY, about one apart.
func sky(expected float64, named rule.Severity, cloudError float64) float64 {
	cloudy := float64(slices.Index(metricInfo[rule.Condition].Categories, "CLOUDY"))
	if named == rule.SeverityDry && expected > cloudy { // such as WINDY
		return expected
	}
	return max(0, min(math.Round(min(expected, cloudy)+cloudError), cloudy))
}
