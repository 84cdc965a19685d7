package sketch

// Estimate is a figure with the interval that holds its true value.
type Estimate struct {
	Estimate int64 `json:"estimate"`
	Low      int64 `json:"low"`
	High     int64 `json:"high"`
}

// Exactly returns the Estimate of a figure that is known.
func Exactly(n int64) Estimate { return Estimate{n, n, n} }

// IsExact reports whether the figure is known.
func (e Estimate) IsExact() bool { return e.Low == e.High }

// Margin returns the most that the estimate may be off by.
func (e Estimate) Margin() int64 { return max(e.High-e.Estimate, e.Estimate-e.Low) }

// Plus returns the Estimate of the sum of two figures.
func (e Estimate) Plus(o Estimate) Estimate {
	return Estimate{e.Estimate + o.Estimate, e.Low + o.Low, e.High + o.High}
}

// Within returns the Estimate of a figure that is known to lie between two others.
func (e Estimate) Within(least, most int64) Estimate {
	within := func(n int64) int64 { return max(least, min(n, most)) }
	return Estimate{within(e.Estimate), within(e.Low), within(e.High)}
}
