// The slider below an outlier's picture steps through its slices.
for (const slider of document.querySelectorAll(".stepper [type=range]")) {
  const figure = slider.closest("figure");
  slider.addEventListener("input", () => {
    const section = figure.querySelectorAll(".section")[slider.value];
    figure.querySelector(".shown").classList.remove("shown");
    section.classList.add("shown");
    figure.querySelector("output").value = section.dataset.offset;
    slider.ariaValueText = section.dataset.offset;
  });
}
