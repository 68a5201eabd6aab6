// Runs the WGSL of examples/mandelbrot.mlir, with the bindings and sizes of its reflection.
// @ts-check
/// <reference lib="dom" />

/**
 * The fields of a reflection that this page reads.
 * @typedef {{ place: { binding: { binding: number } }, shape: { static: number }[] }} Argument
 * @typedef {{ entry_point: string, workgroup_size: number[], arguments: Argument[] }} Kernel
 */

const MOST_ITERATIONS = 100;

/**
 * @param {string} name
 * @returns {Promise<Response>}
 */
async function load(name) {
  const response = await fetch(name);
  if (!response.ok) throw new Error(`${name} is missing: compile mandelbrot.mlir first`);
  return response;
}

/**
 * The iterations after which each pixel escapes.
 * @param {string} code
 * @param {Kernel} kernel
 * @param {number} width
 * @param {number} height
 * @returns {Promise<Int32Array>}
 */
async function launch(code, kernel, width, height) {
  const adapter = await navigator.gpu?.requestAdapter();
  if (!adapter) throw new Error("This browser has no WebGPU adapter");
  const device = await adapter.requestDevice();
  device.pushErrorScope("validation");

  const { STORAGE, COPY_SRC, COPY_DST, MAP_READ } = GPUBufferUsage;
  const size = 4 * width * height;
  const counts = device.createBuffer({ size, usage: STORAGE | COPY_SRC });
  const limit = device.createBuffer({ size: 4, usage: STORAGE | COPY_DST });
  const staging = device.createBuffer({ size, usage: MAP_READ | COPY_DST });
  device.queue.writeBuffer(limit, 0, Int32Array.of(MOST_ITERATIONS));

  const pipeline = device.createComputePipeline({
    layout: "auto",
    compute: { module: device.createShaderModule({ code }), entryPoint: kernel.entry_point },
  });
  const group = device.createBindGroup({
    layout: pipeline.getBindGroupLayout(0),
    entries: [counts, limit].map((buffer, position) => ({
      binding: kernel.arguments[position].place.binding.binding,
      resource: { buffer },
    })),
  });

  const encoder = device.createCommandEncoder();
  const pass = encoder.beginComputePass();
  pass.setPipeline(pipeline);
  pass.setBindGroup(0, group);
  pass.dispatchWorkgroups(width / kernel.workgroup_size[0], height / kernel.workgroup_size[1]);
  pass.end();
  encoder.copyBufferToBuffer(counts, 0, staging, 0, size);
  device.queue.submit([encoder.finish()]);

  const error = await device.popErrorScope();
  if (error) throw new Error(error.message);
  await staging.mapAsync(GPUMapMode.READ);
  return new Int32Array(staging.getMappedRange());
}

/**
 * @param {Int32Array} counts
 * @param {number} width
 * @param {number} height
 */
function draw(counts, width, height) {
  const image = new ImageData(width, height);
  counts.forEach((count, pixel) => {
    const light = count === MOST_ITERATIONS ? 0 : 255 * Math.sqrt(count / MOST_ITERATIONS);
    image.data.set([light, 0.8 * light, 0.4 * light, 255], 4 * pixel);
  });
  const canvas = document.getElementsByTagName("canvas")[0];
  canvas.width = width;
  canvas.height = height;
  canvas.getContext("2d")?.putImageData(image, 0, 0);
}

/** @returns {Promise<string>} */
async function main() {
  const code = await (await load("mandelbrot.wgsl")).text();
  /** @type {Kernel} */
  const kernel = (await (await load("mandelbrot.json")).json()).kernels[0];
  const [height, width] = kernel.arguments[0].shape.map((extent) => extent.static);
  const counts = await launch(code, kernel, width, height);
  draw(counts, width, height);
  return `${counts.filter((count) => count === MOST_ITERATIONS).length} pixels are in the set`;
}

const outcome = await main().catch(String);
document.getElementsByTagName("output")[0].textContent = outcome;
console.log(outcome);
