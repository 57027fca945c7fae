export default { turbopack: { root: process.env.PACKAGES_IN }, outputFileTracingRoot: process.env.PACKAGES_IN, productionBrowserSourceMaps: Boolean(process.env.MAPS) };
