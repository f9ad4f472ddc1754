package schedule

// ReserveLater is Reserve and ReservePerWorker for what is not allocated before the first step.
// If it does not fit, the run is refused after the setups, with a cap that does for them all.
func (s *Setup) ReserveLater(once, perWorker int64) {
	d := &s.budget.demands
	d.Reserved, d.PerWorker = d.Reserved+once, d.PerWorker+perWorker
}
