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
