package confidence

import (
	"math"

	"github.com/weatherwake/weatherwake/rule"
)

const (
	// Of one model's error variance, this share is its own, and a blend averages it away.
	ownError = 0.3

	// The error's variance also grows by this share of the variance among the members.
	disagreementShare = 0.5

	// Of the variance of one model's bias at a site, this share is its own.
	ownBias = 0.3
)

// distribution is that of one metric's true value in one hour.
type distribution struct {
	// centre and spread are on the scale of [scaled]. For precipitation they are
	// those of the log of the amount, if any falls.
	centre, spread float64
	bands          []band

	wet float64 // the chance of any precipitation

	// sensitivity is how centre, or the log odds of wet, moves with the forecast for
	// the hour, and with its means over the near and the wide hours.
	sensitivity [3]float64

	// These are zero unless the model has errors for the site.
	terms siteTerms
	bias  float64 // the part of centre, or of the log odds of wet, that is the site's
}

// distribution is false if the forecast lacks the metric in that slot.
func (g *grid) distribution(e *errorModel, slot int) (d distribution, ok bool) {
	own, horizon := e.Metric.Metric, float64(builtInHorizon)
	if math.IsNaN(g.hour(own, slot).value) {
		return d, false
	}
	var logOdds float64
	switch {
	case len(e.Regressions) > 0:
		horizon = g.model.file.Horizon
		d, logOdds = g.regress(e, slot)
	case own == rule.Precip:
		d, logOdds = g.builtInRain(slot)
	default:
		d = g.builtIn(profileOf(own), slot)
		d.bands = e.Bands
	}

	// Past the horizon there is no evidence, so skill is assumed to fade.
	beyond := max(1, g.lead(slot)/horizon)
	if own == rule.Precip {
		if e.Site != nil {
			d.terms = g.siteTerms(own, slot, logOdds)
			d.bias = d.terms.dot(e.Site.Bias)
			d.centre += d.terms.dot(e.Site.Spread)
		}
		d.wet = e.WetShare + (logistic(logOdds+d.bias)-e.WetShare)/beyond
		return d, true
	}
	d.spread *= math.Sqrt(beyond)
	if e.Site != nil {
		if calm := profileOf(own).calm; calm > 0 {
			d.centre = max(d.centre, calm)
		}
		d.terms = g.siteTerms(own, slot, d.centre)
		d.bias = d.terms.dot(e.Site.Bias)
		d.centre += d.bias
		d.spread *= boundedExp(d.terms.dot(e.Site.Spread))
	}
	return d, true
}

// builtIn returns a profile's distribution, before any bias of the site.
func (g *grid) builtIn(p *profile, slot int) distribution {
	c := g.cell(p.metric, slot)
	d := distribution{sensitivity: [3]float64{1 - p.near - p.wide, p.near, p.wide}}
	d.centre = c.value + p.near*(c.near.mean-c.value) + p.wide*(c.wide.mean-c.value)

	alone := p.spread * boundedExp(p.growth*(g.rootLead(slot, builtInHorizon)-1)+p.unsettled*(c.near.most-c.near.least))
	d.spread = math.Sqrt(alone*alone*averaged(ownError, c.models) + disagreementShare*g.disagreement(p.metric, slot) + c.lost)
	return d
}

// averaged returns the share of a variance that is left in the mean of some
// models, given the share that is each model's own.
func averaged(own, models float64) float64 { return 1 - own + own/models }

// disagreement returns the variance among the members. A few members make a
// noisy estimate, so it is the mean over the near hours.
func (g *grid) disagreement(m rule.Metric, slot int) float64 {
	if len(g.members) == 0 {
		return 0
	}
	return g.around(m, slot, nearHours, func(c *cell) float64 { return c.disagreement }).mean
}

// doubt returns the standard deviation of what is still unknown of the site's bias.
func (g *grid) doubt(e *errorModel, d *distribution, slot int) float64 {
	if e.Site == nil {
		return 0
	}
	return e.Site.doubt(&d.terms) * math.Sqrt(averaged(ownBias, g.hour(e.Metric.Metric, slot).models))
}

func logistic(logOdds float64) float64 { return 1 / (1 + math.Exp(-logOdds)) }

// boundedExp keeps a log-linear figure finite and above zero.
func boundedExp(v float64) float64 { return math.Exp(max(-12, min(v, 12))) }
