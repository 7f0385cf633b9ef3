//! Frames in flight: their command buffers, fences and timestamps.

use std::sync::Arc;

use ash::vk;

use super::Context;
use crate::Result;
use crate::gpu::{Commands, Frame, Owned, VkResultExt};

const IN_FLIGHT: usize = 2;
const MARKS: usize = 4;

/// The end of a part of the frame. Marks stand outside rendering scopes, since some drivers time
/// wrongly inside them.
#[derive(Clone, Copy)]
pub enum Mark {
    Uploaded = 1,
    Selected,
    Drawn,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct GpuTimes {
    pub upload_ms: f64,
    pub select_ms: f64,
    pub draw_ms: f64,
}

struct Slot {
    buffer: vk::CommandBuffer,
    pool: Owned<vk::CommandPool>,
    fence: Owned<vk::Fence>,
    queries: Owned<vk::QueryPool>,
    in_flight: bool,
    /// Whether the frame set every mark.
    timed: bool,
}

pub struct FrameLoop {
    slots: Vec<Slot>,
    number: u64,
    pub first_unfinished: u64,
    /// Those of the last finished frame that set every mark.
    pub times: GpuTimes,
    context: Arc<Context>,
}

impl FrameLoop {
    pub fn new(context: &Arc<Context>) -> Result<Self> {
        let slots = (0..IN_FLIGHT).map(|_| Slot::new(context)).collect::<Result<_>>()?;
        Ok(Self {
            slots,
            number: 0,
            first_unfinished: 0,
            times: GpuTimes::default(),
            context: Arc::clone(context),
        })
    }

    /// Which of the frames in flight is being recorded, for things that come one a frame.
    pub fn slot_index(&self) -> usize {
        self.number as usize % IN_FLIGHT
    }

    pub fn in_flight(&self) -> usize {
        IN_FLIGHT
    }

    /// Waits until the next frame's slot is free, which is the only wait of a running loop.
    pub fn wait_for_slot(&mut self) -> Result<()> {
        self.wait_until((self.number + 1).saturating_sub(IN_FLIGHT as u64))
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
        if self.context.adapter.timestamp_bits > 0 {
            self.commands().reset_queries(*slot.queries, MARKS as u32);
            self.commands().timestamp(*slot.queries, 0);
        }
        Ok(Frame::new(self.number, self.first_unfinished, seconds))
    }

    /// The frame's commands, between [`Self::begin`] and [`Self::submit`].
    pub fn commands(&self) -> Commands<'_> {
        // SAFETY: the buffer is recording, and the owner of the loop waits before it drops things.
        unsafe { Commands::new(self.context.gpu(), self.slots[self.slot_index()].buffer) }
    }

    pub fn mark(&mut self, mark: Mark) {
        let index = self.slot_index();
        if self.context.adapter.timestamp_bits > 0 {
            self.commands().timestamp(*self.slots[index].queries, mark as u32);
            self.slots[index].timed = matches!(mark, Mark::Drawn);
        }
    }

    /// Submits the frame. A window passes the semaphores to wait for and to signal.
    pub fn submit(&mut self, semaphores: Option<[vk::Semaphore; 2]>) -> Result<()> {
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
                .queue_submit(self.context.queue, &[info], *slot.fence)
                .or_fail("submit a frame")?;
        }
        slot.in_flight = true;
        self.number += 1;
        Ok(())
    }

    fn wait_until(&mut self, first_unfinished: u64) -> Result<()> {
        while self.first_unfinished < first_unfinished {
            let (gpu, slot) =
                (self.context.gpu(), &mut self.slots[self.first_unfinished as usize % IN_FLIGHT]);
            if std::mem::take(&mut slot.in_flight) {
                // SAFETY: the fence was submitted.
                unsafe { gpu.device.wait_for_fences(&[*slot.fence], true, u64::MAX) }
                    .or_fail("finish a frame")?;
            }
            if std::mem::take(&mut slot.timed) {
                let (mut ticks, wide) =
                    ([0_u64; MARKS], vk::QueryResultFlags::TYPE_64 | vk::QueryResultFlags::WAIT);
                // SAFETY: the finished frame wrote every query.
                unsafe { gpu.device.get_query_pool_results(*slot.queries, 0, &mut ticks, wide) }
                    .or_fail("read timestamps")?;
                let mask = u64::MAX >> (64 - self.context.adapter.timestamp_bits);
                let tick_ms = f64::from(gpu.limits.timestamp_period) / 1e6;
                let [upload_ms, select_ms, draw_ms] = [0, 1, 2]
                    .map(|i| (ticks[i + 1].wrapping_sub(ticks[i]) & mask) as f64 * tick_ms);
                self.times = GpuTimes { upload_ms, select_ms, draw_ms };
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
    fn new(context: &Context) -> Result<Self> {
        let (gpu, device) = (context.gpu(), &context.gpu().device);
        let pool =
            vk::CommandPoolCreateInfo::default().queue_family_index(context.adapter.queue_family);
        let queries = vk::QueryPoolCreateInfo::default()
            .query_type(vk::QueryType::TIMESTAMP)
            .query_count(MARKS as u32);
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
                in_flight: false,
                timed: false,
            })
        }
    }
}
