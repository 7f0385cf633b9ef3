//! Frames in flight: their command buffers, fences and timestamps.

use std::cell::Cell;
use std::sync::Arc;
use std::time::Instant;

use ash::vk;

use super::HeadlessDevice;
use super::timing::Mark;
use super::timing::{FrameTimes, GpuTimes, PASSES, elapsed_ms};
use crate::Result;
use crate::gpu::{Commands, Frame, Owned, VkResultExt};

pub const DEFAULT_IN_FLIGHT: usize = 2;
/// The frame's start, and the end of each pass.
const QUERIES: usize = PASSES.len() + 1;

struct Slot {
    buffer: vk::CommandBuffer,
    pool: Owned<vk::CommandPool>,
    fence: Owned<vk::Fence>,
    queries: Owned<vk::QueryPool>,
    /// A bit for each mark that the frame set.
    marks: Cell<u32>,
    /// What is known so far of a frame that is in flight.
    in_flight: Option<FrameTimes>,
}

pub struct FrameLoop {
    slots: Vec<Slot>,
    number: u64,
    start: Instant,
    pub first_unfinished: u64,
    /// Those of the last finished frame that was marked as drawn.
    pub times: GpuTimes,
    /// The last finished frame.
    pub last: Option<FrameTimes>,
    /// While there is one, every finished frame that was marked as drawn is added to it.
    pub log: Option<Vec<FrameTimes>>,
    context: Arc<HeadlessDevice>,
}

impl FrameLoop {
    pub fn new(context: &Arc<HeadlessDevice>) -> Result<Self> {
        Self::with_in_flight(context, DEFAULT_IN_FLIGHT)
    }

    pub fn with_in_flight(context: &Arc<HeadlessDevice>, in_flight: usize) -> Result<Self> {
        Ok(Self {
            slots: (0..in_flight.max(1)).map(|_| Slot::new(context)).collect::<Result<_>>()?,
            number: 0,
            start: Instant::now(),
            first_unfinished: 0,
            times: GpuTimes::default(),
            last: None,
            log: None,
            context: Arc::clone(context),
        })
    }

    /// Which of the frames in flight is being recorded, for things that come one a frame.
    pub fn slot_index(&self) -> usize {
        self.number as usize % self.slots.len()
    }

    pub fn in_flight(&self) -> usize {
        self.slots.len()
    }

    /// Waits until the next frame's slot is free, which is the only wait of a running loop.
    pub fn wait_for_slot(&mut self) -> Result<()> {
        self.wait_until((self.number + 1).saturating_sub(self.slots.len() as u64))
    }

    /// Waits for every frame that was submitted.
    pub fn finish(&mut self) -> Result<()> {
        self.wait_until(self.number)
    }

    /// Starts recording a frame.
    pub fn begin(&mut self, seconds: f32) -> Result<Frame> {
        self.wait_for_slot()?;
        let (device, slot) = (&self.context.gpu().device, &self.slots[self.slot_index()]);
        let info = vk::CommandBufferBeginInfo::default()
            .flags(vk::CommandBufferUsageFlags::ONE_TIME_SUBMIT);
        // SAFETY: the slot's last frame has finished.
        unsafe {
            device
                .reset_command_pool(*slot.pool, Default::default())
                .or_fail("reset a command pool")?;
            device.begin_command_buffer(slot.buffer, &info).or_fail("begin a frame")?;
        }
        slot.marks.set(0);
        if self.context.adapter.timestamp_bits > 0 {
            self.commands().reset_queries(*slot.queries, QUERIES as u32);
            self.commands().timestamp(*slot.queries, 0);
        }
        self.start = Instant::now();
        Ok(Frame::new(self.number, self.first_unfinished, seconds))
    }

    /// The frame's commands, between [`Self::begin`] and [`Self::submit`].
    pub fn commands(&self) -> Commands<'_> {
        // SAFETY: the buffer is recording, and the owner of the loop waits before it drops things.
        unsafe { Commands::new(self.context.gpu(), self.slots[self.slot_index()].buffer) }
    }

    /// Notes that a stage has ended.
    pub fn mark(&self, mark: impl Into<Mark>) {
        let Mark(mark) = mark.into();
        let slot = &self.slots[self.slot_index()];
        slot.marks.set(slot.marks.get() | 1 << mark);
        if self.context.adapter.timestamp_bits > 0 {
            self.commands().timestamp(*slot.queries, 1 + mark);
        }
    }

    /// Submits the frame. A window passes the semaphores to wait for and to signal.
    pub fn submit(&mut self, semaphores: Option<[vk::Semaphore; 2]>) -> Result<()> {
        let cpu_ms = elapsed_ms(self.start);
        let index = self.slot_index();
        let (device, slot) = (&self.context.gpu().device, &mut self.slots[index]);
        let (buffers, stages) = ([slot.buffer], [vk::PipelineStageFlags::COLOR_ATTACHMENT_OUTPUT]);
        let mut info = vk::SubmitInfo::default().command_buffers(&buffers);
        if let Some(pair) = &semaphores {
            info = info
                .wait_semaphores(&pair[..1])
                .wait_dst_stage_mask(&stages)
                .signal_semaphores(&pair[1..]);
        }
        // SAFETY: the buffer is recording, and the fence is not in use.
        unsafe {
            device.end_command_buffer(slot.buffer).or_fail("record a frame")?;
            device.reset_fences(&[*slot.fence]).or_fail("reset a fence")?;
            device
                .queue_submit(*self.context.queue(), &[info], *slot.fence)
                .or_fail("submit a frame")?;
        }
        slot.in_flight = Some(FrameTimes {
            number: self.number,
            start: self.start,
            cpu_ms,
            submit_ms: elapsed_ms(self.start) - cpu_ms,
            frame_ms: 0.0,
            gpu: GpuTimes::default(),
        });
        self.number += 1;
        Ok(())
    }

    fn wait_until(&mut self, first_unfinished: u64) -> Result<()> {
        while self.first_unfinished < first_unfinished {
            let index = self.first_unfinished as usize % self.slots.len();
            let slot = &mut self.slots[index];
            if let Some(mut times) = slot.in_flight.take() {
                // SAFETY: the fence was submitted.
                unsafe {
                    self.context.gpu().device.wait_for_fences(&[*slot.fence], true, u64::MAX)
                }
                .or_fail("finish a frame")?;
                times.frame_ms = elapsed_ms(times.start);
                if slot.marks.get() & 1 << Mark::DRAW.0 != 0 {
                    times.gpu = slot.gpu_times(&self.context)?;
                    self.times = times.gpu;
                    self.log.iter_mut().for_each(|log| log.push(times));
                }
                self.last = Some(times);
            }
            self.first_unfinished += 1;
        }
        Ok(())
    }
}

impl Drop for FrameLoop {
    fn drop(&mut self) {
        self.context.wait_idle();
    }
}

impl Slot {
    fn new(context: &HeadlessDevice) -> Result<Self> {
        let (gpu, device) = (context.gpu(), &context.gpu().device);
        let pool =
            vk::CommandPoolCreateInfo::default().queue_family_index(context.adapter.queue_family);
        let queries = vk::QueryPoolCreateInfo::default()
            .query_type(vk::QueryType::TIMESTAMP)
            .query_count(QUERIES as u32);
        // SAFETY: the descriptions are complete, and the family is the queue's.
        unsafe {
            let pool = Owned::new(gpu, device.create_command_pool(&pool, None))?;
            let request = vk::CommandBufferAllocateInfo::default()
                .command_pool(*pool)
                .command_buffer_count(1);
            Ok(Self {
                buffer: device
                    .allocate_command_buffers(&request)
                    .or_fail("allocate a command buffer")?[0],
                pool,
                fence: Owned::new(gpu, device.create_fence(&Default::default(), None))?,
                queries: Owned::new(gpu, device.create_query_pool(&queries, None))?,
                marks: Cell::new(0),
                in_flight: None,
            })
        }
    }

    /// The frame must have finished.
    fn gpu_times(&self, context: &HeadlessDevice) -> Result<GpuTimes> {
        let (gpu, bits) = (context.gpu(), context.adapter.timestamp_bits);
        if bits == 0 {
            return Ok(GpuTimes::default());
        }
        let written = self.marks.get() << 1 | 1;
        let flags = vk::QueryResultFlags::TYPE_64 | vk::QueryResultFlags::WAIT;
        let mut ticks = [None; QUERIES];
        for (query, tick) in (0..).zip(&mut ticks).filter(|(query, _)| written >> query & 1 != 0) {
            let value = std::slice::from_mut(tick.insert(0_u64));
            // SAFETY: the finished frame wrote this query.
            unsafe { gpu.device.get_query_pool_results(*self.queries, query, value, flags) }
                .or_fail("read timestamps")?;
        }
        Ok(GpuTimes::new(&ticks, bits, f64::from(gpu.limits.timestamp_period) / 1e6))
    }
}
