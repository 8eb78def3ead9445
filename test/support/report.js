export function rulesOf(report) {
  return report.findings.map(({ rule }) => rule).sort();
}

/** `rule path target` of each finding. */
export function findingsOf(report) {
  return report.findings.map(({ rule, path, target }) => [rule, path, target].filter(Boolean).join(' ')).sort();
}

/** The same, without notices. */
export function alarmsOf({ findings }) {
  return findingsOf({ findings: findings.filter(({ severity }) => severity !== 'notice') });
}

export function bundlesOf(report) {
  return report.files.flatMap((file) => file.bundles);
}

export function imagesOf(report) {
  return bundlesOf(report).flatMap((bundle) => bundle.images);
}

/** The sorted targets of each bundle. */
export function targetsOf(report) {
  return bundlesOf(report).map((bundle) => bundle.images.map(({ target }) => target).sort());
}

export function pathsWithCode(report) {
  return report.files.filter((file) => file.bundles.length > 0).map(({ path }) => path);
}

/** Each kernel of an image as one object. */
export function kernelsOf(bundle, image) {
  const { name: names = [], ...columns } = image.kernels ?? {};
  return names.map((name, row) => ({
    name: bundle.kernelNames[name],
    ...Object.fromEntries(Object.entries(columns).map(([column, values]) => [column, values[row]])),
  }));
}
